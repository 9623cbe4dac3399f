package dev.longshore.sidecar;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.protocol.DriverSource;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Copies a driver from its URL into a private file, which is handed on only if its digest is right. */
record DriverDownload(String field, long maxBytes, Duration deadline) {
    static final long MAX_BYTES = 256 << 20;
    static final Duration DEADLINE = Duration.ofMinutes(2);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    Path fetch(DriverSource source) {
        Path jar;
        try {
            jar = Files.createTempFile("longshore-driver-", ".jar");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        jar.toFile().deleteOnExit();
        boolean verified = false;
        try {
            String digest = copy(URI.create(source.url()), jar);
            verified = digest.equalsIgnoreCase(source.sha256());
            if (!verified) {
                throw new LoadException(
                        Reason.INVALID_SPEC,
                        "%s.sha256 isn't the digest of the file at %s.url, which is %s; check both against the driver's publisher."
                                .formatted(field, field, digest));
            }
            return jar;
        } finally {
            if (!verified) {
                jar.toFile().delete();
            }
        }
    }

    private String copy(URI url, Path jar) {
        boolean local = "file".equals(url.getScheme());
        long endNanos = System.nanoTime() + deadline.toNanos();
        try (InputStream in = local ? url.toURL().openStream() : request(url, endNanos);
                OutputStream out = Files.newOutputStream(jar)) {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            byte[] buffer = new byte[64 << 10];
            long bytes = 0;
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                bytes += count;
                if (bytes > maxBytes) {
                    throw new LoadException(
                            Reason.INVALID_SPEC,
                            "%s.url holds more than %d MiB; put so large a driver in an image."
                                    .formatted(field, maxBytes >> 20));
                }
                digest.update(buffer, 0, count);
                out.write(buffer, 0, count);
            }
            requireTime(endNanos);
            return HexFormat.of().formatHex(digest.digest());
        } catch (IOException e) {
            requireTime(endNanos);
            throw new LoadException(
                    local ? Reason.INVALID_SPEC : Reason.UNREACHABLE,
                    "%s.url can't be read (%s); check it."
                            .formatted(field, requireNonNullElse(e.getMessage(), "no connection")),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LoadException(Reason.UNREACHABLE, "The download of " + field + ".url was interrupted.", e);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private void requireTime(long endNanos) {
        if (System.nanoTime() - endNanos >= 0) {
            throw new LoadException(
                    Reason.UNREACHABLE,
                    "%s.url took more than %d s to download; use a nearer copy, or an image."
                            .formatted(field, deadline.toSeconds()));
        }
    }

    private InputStream request(URI url, long endNanos) throws IOException, InterruptedException {
        HttpResponse<InputStream> response = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NORMAL)
                .connectTimeout(CONNECT_TIMEOUT)
                .build()
                .send(HttpRequest.newBuilder(url).timeout(deadline).build(), HttpResponse.BodyHandlers.ofInputStream());
        int status = response.statusCode();
        if (status != 200) {
            response.body().close();
            throw new LoadException(
                    status >= 500 || status == 429 ? Reason.UNREACHABLE : Reason.INVALID_SPEC,
                    "%s.url answers with HTTP status %d; check it.".formatted(field, status));
        }
        // The request's timeout ends with the headers. Closing the body ends a read that waits.
        CompletableFuture.delayedExecutor(endNanos - System.nanoTime(), TimeUnit.NANOSECONDS)
                .execute(() -> {
                    try {
                        response.body().close();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
        return response.body();
    }
}
