package dev.longshore.jdbc.engine;

/** Which end of a load a session is. */
public enum Role {
    SOURCE,
    TARGET
}
