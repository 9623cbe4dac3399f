package dev.longshore.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.longshore.protocol.Wire;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A plan as the cluster keeps it: gzipped JSON, under a name that ends in its digest. */
public final class StoredPlan {
    /** In the ConfigMap's binaryData. */
    public static final String KEY = "plan.json.gz";

    /** A ConfigMap holds 1 MiB. */
    static final int MAX_BYTES = 1_000_000;

    private static final int FORMAT = 1;

    record Envelope(int format, Plan plan) {}

    private final String name;
    private final byte[] content;

    private StoredPlan(String name, byte[] content) {
        this.name = name;
        this.content = content;
    }

    static StoredPlan of(JobSettings settings, Plan plan) {
        var packed = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(packed)) {
            gzip.write(Wire.encode(new Envelope(FORMAT, plan)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        byte[] content = packed.toByteArray();
        return new StoredPlan(settings.childName("plan-" + digest(settings.owner(), content)), content);
    }

    /** Empty if the content isn't what this job stored under this name. */
    public static Optional<Plan> open(String owner, String name, byte[] content) {
        if (!name.endsWith(digest(owner, content))) {
            return Optional.empty();
        }
        try (var gzip = new GZIPInputStream(new ByteArrayInputStream(content))) {
            Envelope envelope = Wire.decode(gzip.readAllBytes(), Envelope.class);
            return envelope.format() == FORMAT ? Optional.of(envelope.plan()) : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String digest(String owner, byte[] content) {
        return Digest.shortHex((owner + Digest.shortHex(content)).getBytes(UTF_8));
    }

    public String name() {
        return name;
    }

    public byte[] content() {
        return content.clone();
    }
}
