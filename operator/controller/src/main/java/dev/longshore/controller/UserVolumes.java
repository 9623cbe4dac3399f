package dev.longshore.controller;

import dev.longshore.crds.ExecutorSpec;
import dev.longshore.crds.VolumeSpec;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code executor.volumes} in a pod. They get names of ours, so that no mount can reach the token's volume. */
final class UserVolumes {
    private UserVolumes() {}

    static List<Volume> volumes(ExecutorSpec spec) {
        return spec.volumes().stream()
                .map(volume -> {
                    var built = new VolumeBuilder().withName(name(spec, volume.name()));
                    Optional.ofNullable(volume.persistentVolumeClaim())
                            .ifPresent(
                                    claim -> built.withNewPersistentVolumeClaim(claim.claimName(), claim.readOnly()));
                    Optional.ofNullable(volume.emptyDir())
                            .ifPresent(folder -> built.withNewEmptyDir()
                                    .withSizeLimit(folder.sizeLimit())
                                    .endEmptyDir());
                    Optional.ofNullable(volume.configMap())
                            .ifPresent(config -> built.withNewConfigMap()
                                    .withName(config.name())
                                    .endConfigMap());
                    return built.build();
                })
                .toList();
    }

    static List<VolumeMount> mounts(ExecutorSpec spec) {
        return spec.volumeMounts().stream()
                .map(mount -> new VolumeMountBuilder()
                        .withName(name(spec, mount.name()))
                        .withMountPath(mount.mountPath())
                        .withSubPath(mount.subPath())
                        .withReadOnly(mount.readOnly())
                        .build())
                .toList();
    }

    private static String name(ExecutorSpec spec, @Nullable String given) {
        return "user-" + spec.volumes().stream().map(VolumeSpec::name).toList().indexOf(given);
    }
}
