package dev.longshore.core;

/** A manifest that can't run as written. The message names the field and never repeats a URL. */
public final class InvalidJobException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public InvalidJobException(String message) {
        super(message);
    }
}
