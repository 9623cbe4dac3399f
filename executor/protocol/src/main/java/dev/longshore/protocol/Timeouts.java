package dev.longshore.protocol;

/**
 * How long a server may leave a session waiting before it counts as hung. Zero is for ever.
 *
 * @param stallSeconds for the next byte of an answer, or for room to send
 * @param publishSeconds for a statement that builds a key or moves staged rows, which says nothing until it ends
 */
public record Timeouts(int stallSeconds, int publishSeconds) {
    public static final Timeouts NONE = new Timeouts(0, 0);
}
