package dev.longshore.core;

import dev.longshore.crds.ExecutorSpec;
import dev.longshore.crds.VolumeSpec;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks {@code executor.volumes} and {@code volumeMounts}, so that a mistake fails the job before it has a pod. */
final class Volumes {
    private static final Pattern RESERVED = Pattern.compile("/(tmp|(var/)?run(/longshore(/.*)?)?)?");

    private Volumes() {}

    static void check(ExecutorSpec spec) {
        Set<String> names = new HashSet<>();
        for (VolumeSpec volume : spec.volumes()) {
            String field = "spec.executor.volumes[" + names.size() + "]";
            Fields.check(
                    names.add(Fields.required(field + ".name", volume.name())),
                    field + ".name",
                    "is that of an earlier volume");
            Fields.check(
                    Stream.of(volume.persistentVolumeClaim(), volume.emptyDir(), volume.configMap())
                                    .filter(Objects::nonNull)
                                    .count()
                            == 1,
                    field,
                    "needs one of persistentVolumeClaim, emptyDir and configMap");
            Optional.ofNullable(volume.emptyDir())
                    .map(VolumeSpec.EmptyDir::sizeLimit)
                    .ifPresent(limit -> Fields.bytes(field + ".emptyDir.sizeLimit", limit));
        }
        Set<String> paths = new HashSet<>();
        for (VolumeSpec.Mount mount : spec.volumeMounts()) {
            String field = "spec.executor.volumeMounts[" + paths.size() + "]";
            Fields.check(
                    names.contains(Fields.required(field + ".name", mount.name())),
                    field + ".name",
                    "must be that of one of executor.volumes");
            String path = Fields.required(field + ".mountPath", mount.mountPath())
                    .replaceAll("/+", "/")
                    .replaceFirst("(?<=.)/$", "");
            Fields.check(
                    path.startsWith("/")
                            && !(path + "/").matches(".*/\\.\\.?/.*")
                            && !RESERVED.matcher(path).matches(),
                    field + ".mountPath",
                    "must be a full path other than /tmp and outside /run/longshore, such as /data");
            Fields.check(paths.add(path), field + ".mountPath", "is that of an earlier mount");
        }
    }
}
