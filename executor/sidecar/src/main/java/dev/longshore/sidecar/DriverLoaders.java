package dev.longshore.sidecar;

import dev.longshore.protocol.DriverSource;
import dev.longshore.protocol.PodLayout;
import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** Gives each driver that isn't bundled a class loader, which sees the JDK and the driver's jars and nothing of ours. */
final class DriverLoaders {
    private final Map<DriverSource, ClassLoader> loaders = new HashMap<>();

    /** Lanes wait here for each other, so that a driver is fetched once. */
    synchronized ClassLoader of(String end, DriverSource source) {
        return loaders.computeIfAbsent(source, unused -> load(end, source));
    }

    private static ClassLoader load(String end, DriverSource source) {
        String field = "spec." + end + ".driver";
        try {
            List<URL> urls = new ArrayList<>();
            for (Path jar : jars(field, locate(end, field, source))) {
                // A class loader passes over what it can't open, in silence.
                new JarFile(jar.toFile()).close();
                urls.add(jar.toUri().toURL());
            }
            return new URLClassLoader(end + "-driver", urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        } catch (IOException | InvalidPathException e) {
            throw new LoadException(
                    Reason.INVALID_SPEC,
                    "%s can't be read as a jar or a folder of jars (%s).".formatted(field, e.getMessage()),
                    e);
        }
    }

    private static Path locate(String end, String field, DriverSource source) {
        if (!source.url().isEmpty()) {
            return new DriverDownload(field, DriverDownload.MAX_BYTES, DriverDownload.DEADLINE).fetch(source);
        }
        Path path = Path.of(source.image().isEmpty() ? source.path() : PodLayout.driver(end));
        if (!Files.exists(path)) {
            throw new LoadException(
                    Reason.INVALID_SPEC,
                    source.image().isEmpty()
                            ? "%s.path is %s, which doesn't exist.".formatted(field, path)
                            : field
                                    + ".image works only in a cluster; here, give a path on this machine without image, or url and sha256.");
        }
        return path;
    }

    private static List<Path> jars(String field, Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return List.of(path);
        }
        try (Stream<Path> files = Files.list(path)) {
            List<Path> jars = files.filter(
                            file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
                    .sorted()
                    .toList();
            if (jars.isEmpty()) {
                throw new LoadException(
                        Reason.INVALID_SPEC,
                        field + ".path is a folder with no jar in it; name the jar or the folder that holds it.");
            }
            return jars;
        }
    }
}
