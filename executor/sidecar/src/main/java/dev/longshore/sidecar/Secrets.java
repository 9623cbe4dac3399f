package dev.longshore.sidecar;

import java.io.IOException;
import java.util.Map;

/** Where logins are kept. Asked again for each new connection, so that a rotated password is picked up. */
public interface Secrets {
    /** The Secret's keys and values; none if it doesn't exist. */
    Map<String, byte[]> read(String name) throws IOException;

    /** What to do about a missing Secret, as the end of a sentence. */
    String remedy();
}
