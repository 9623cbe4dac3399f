package dev.longshore.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;

@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record DriverSpec(
        @Size(max = 512)
        @JsonPropertyDescription("An image that holds the driver at path. Nothing in it is run, so it needs no shell.")
        String image,

        @Size(max = 1024) @JsonPropertyDescription("A jar, or a folder of jars: in image, or else where the load runs.")
        String path,

        @Size(max = 2048)
        @JsonPropertyDescription("The https:, http: or file: URL of a jar, in place of image and path.")
        String url,

        @Size(max = 64) @JsonPropertyDescription("The digest of the jar at url, in hexadecimal.")
        String sha256) {

    public DriverSpec {
        image = requireNonNullElse(image, "");
        path = requireNonNullElse(path, "");
        url = requireNonNullElse(url, "");
        sha256 = requireNonNullElse(sha256, "");
    }
}
