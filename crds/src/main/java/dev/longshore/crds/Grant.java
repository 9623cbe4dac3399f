package dev.longshore.crds;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Grant(
        @JsonPropertyDescription("Permits: each is one source and one target connection.")
        int connections,

        @JsonPropertyDescription("How many tables may load at once.")
        int concurrency,

        @JsonPropertyDescription("The permits of each executor pod.")
        Map<String, Integer> pods) {
    public static final Grant NONE = new Grant(0, 0, Map.of());

    public Grant {
        pods = pods == null ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(pods));
    }
}
