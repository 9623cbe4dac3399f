package dev.longshore.sidecar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.longshore.protocol.DriverSource;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriverLoadersTest {
    private final AtomicInteger requests = new AtomicInteger();
    private HttpServer server;
    private byte[] jar;
    private String digest;

    @BeforeEach
    void serve() throws Exception {
        var bytes = new ByteArrayOutputStream();
        try (var out = new JarOutputStream(bytes)) {
            out.putNextEntry(new ZipEntry("marker"));
        }
        jar = bytes.toByteArray();
        digest = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(jar));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/whole", exchange -> {
            requests.incrementAndGet();
            exchange.sendResponseHeaders(200, jar.length);
            exchange.getResponseBody().write(jar);
            exchange.close();
        });
        server.createContext("/stalls", exchange -> {
            exchange.sendResponseHeaders(200, jar.length);
            exchange.getResponseBody().write(jar, 0, 1);
            exchange.getResponseBody().flush();
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private DriverSource served(String path, String sha256) {
        return new DriverSource(
                "", "", "http://127.0.0.1:" + server.getAddress().getPort() + path, sha256);
    }

    @Test
    void aDriverIsFetchedOnceAndSeesNothingOfOurs() {
        var loaders = new DriverLoaders();
        ClassLoader loader = loaders.of("source", served("/whole", digest.toUpperCase(Locale.ROOT)));
        assertThat(loaders.of("target", served("/whole", digest.toUpperCase(Locale.ROOT))))
                .isSameAs(loader);
        assertThat(requests).hasValue(1);
        assertThat(loader.getResource("marker")).isNotNull();
        assertThatThrownBy(() -> loader.loadClass(Sidecar.class.getName())).isInstanceOf(ClassNotFoundException.class);
    }

    @Test
    void aWrongLargeSlowOrMissingDownloadIsRefused() {
        assertRefused(served("/whole", "0".repeat(64)), "source.driver.sha256 isn't the digest");
        assertRefused(served("/missing", digest), "HTTP status 404");
        assertThatThrownBy(() -> new DriverDownload("driver", jar.length - 1, Duration.ofMinutes(1))
                        .fetch(served("/whole", digest)))
                .hasMessageContaining("holds more than");
        assertThatThrownBy(() -> new DriverDownload("driver", jar.length, Duration.ofMillis(500))
                        .fetch(served("/stalls", digest)))
                .hasMessageContaining("took more than");
    }

    @Test
    void aFileAFolderOrAFileUrlServesOutsideACluster(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("a b.jar"), jar);
        for (DriverSource source : List.of(
                new DriverSource("", file.toString(), "", ""),
                new DriverSource("", folder.toString(), "", ""),
                new DriverSource("", "", file.toUri().toString(), digest))) {
            assertThat(new DriverLoaders().of("source", source).getResource("marker"))
                    .isNotNull();
        }
        assertRefused(new DriverSource("jars", file.toString(), "", ""), "image works only in a cluster");
        assertRefused(new DriverSource("", file + "x", "", ""), "doesn't exist");
        assertRefused(
                new DriverSource("", Files.writeString(file, "<html>").toString(), "", ""), "can't be read as a jar");
    }

    private static void assertRefused(DriverSource source, String words) {
        assertThatThrownBy(() -> new DriverLoaders().of("source", source))
                .isInstanceOfSatisfying(
                        LoadException.class,
                        e -> assertThat(e.failure().reason()).isEqualTo(Reason.INVALID_SPEC))
                .hasMessageContaining(words);
    }
}
