package dev.longshore.sidecar;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds things by their exact name or, failing that, by their name in any letter case. */
final class NameIndex<T> {
    private final Map<String, List<T>> exact;
    private final Map<String, List<T>> folded;

    NameIndex(List<T> things, Function<T, String> name) {
        exact = things.stream().collect(Collectors.groupingBy(name));
        folded = things.stream().collect(Collectors.groupingBy(name.andThen(NameIndex::fold)));
    }

    List<T> find(String name) {
        return exact.getOrDefault(name, folded.getOrDefault(fold(name), List.of()));
    }

    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
