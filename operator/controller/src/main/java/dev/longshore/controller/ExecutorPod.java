package dev.longshore.controller;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.longshore.crds.EndpointSpec;
import dev.longshore.crds.ExecutorSpec;
import dev.longshore.crds.LoadJob;
import dev.longshore.protocol.PodLayout;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Turns a LoadJob into one of its executor pods, fit for the restricted Pod Security level. */
final class ExecutorPod {
    static final String EXECUTOR = "executor";
    static final String PLUGIN = "plugin";
    static final String TOKEN_AUDIENCE = "longshore.dev/heartbeat";

    private static final long USER = 65532;
    private static final long GRACE_SECONDS = 5;

    private final LoadJob job;
    private final OperatorSettings.PodSettings settings;

    ExecutorPod(LoadJob job, OperatorSettings.PodSettings settings) {
        this.job = job;
        this.settings = settings;
    }

    Pod named(String name) {
        ExecutorSpec spec = job.getSpec().executor();
        return new PodBuilder()
                .withMetadata(Children.metadata(job, name))
                .editMetadata()
                .addToAnnotations("kubectl.kubernetes.io/default-container", PLUGIN)
                .endMetadata()
                .withNewSpec()
                .withRestartPolicy("Never")
                .withTerminationGracePeriodSeconds(GRACE_SECONDS)
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withNodeSelector(spec.nodeSelector())
                .withTolerations(spec.tolerations())
                .withImagePullSecrets(spec.imagePullSecrets())
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withRunAsUser(USER)
                .withRunAsGroup(USER)
                .withFsGroup(USER)
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .endSecurityContext()
                .withInitContainers(plugin())
                .withContainers(executor())
                .withVolumes(volumes())
                .endSpec()
                .build();
    }

    private Container plugin() {
        ExecutorSpec spec = job.getSpec().executor();
        var container = container(PLUGIN, spec.pluginImage().isEmpty() ? settings.pluginImage() : spec.pluginImage())
                .withRestartPolicy("Always")
                .withResources(requireNonNullElse(spec.resources(), resources("100m", "256Mi", "512Mi")))
                .addToVolumeMounts(mount("tmp", "/tmp", false));
        List<String> secrets = secretNames();
        for (int index = 0; index < secrets.size(); index++) {
            container.addToVolumeMounts(mount("secret-" + index, PodLayout.SECRETS + "/" + secrets.get(index), true));
        }
        return container.build();
    }

    private Container executor() {
        return container(EXECUTOR, settings.executorImage())
                .withResources(resources("10m", "48Mi", "96Mi"))
                .addToEnv(new EnvVar(PodLayout.HEARTBEAT_URL_VARIABLE, settings.heartbeatUrl(), null))
                .addToVolumeMounts(mount("token", folderOf(PodLayout.TOKEN), true))
                .build();
    }

    private ContainerBuilder container(String name, String image) {
        return new ContainerBuilder()
                .withName(name)
                .withImage(image)
                .withImagePullPolicy(settings.imagePullPolicy())
                .withSecurityContext(new SecurityContextBuilder()
                        .withAllowPrivilegeEscalation(false)
                        .withReadOnlyRootFilesystem(true)
                        .withNewCapabilities()
                        .withDrop("ALL")
                        .endCapabilities()
                        .build())
                .addToVolumeMounts(mount("socket", folderOf(PodLayout.SOCKET), false));
    }

    private List<Volume> volumes() {
        List<Volume> volumes = new ArrayList<>();
        Stream.of("socket", "tmp")
                .forEach(name -> volumes.add(new VolumeBuilder()
                        .withName(name)
                        .withNewEmptyDir()
                        .endEmptyDir()
                        .build()));
        volumes.add(new VolumeBuilder()
                .withName("token")
                .withNewProjected()
                .addNewSource()
                .withNewServiceAccountToken()
                .withAudience(TOKEN_AUDIENCE)
                .withPath(Path.of(PodLayout.TOKEN).toFile().getName())
                .endServiceAccountToken()
                .endSource()
                .endProjected()
                .build());
        List<String> secrets = secretNames();
        for (int index = 0; index < secrets.size(); index++) {
            // Optional, so that the pod starts and its sidecar can say what is missing; the operator may not look.
            volumes.add(new VolumeBuilder()
                    .withName("secret-" + index)
                    .withNewSecret()
                    .withSecretName(secrets.get(index))
                    .withOptional(true)
                    .withDefaultMode(0440)
                    .endSecret()
                    .build());
        }
        return volumes;
    }

    private List<String> secretNames() {
        return Stream.<EndpointSpec>of(
                        requireNonNull(job.getSpec().source()),
                        requireNonNull(job.getSpec().target()))
                .flatMap(end -> Stream.ofNullable(end.secretRef()))
                .map(secret -> requireNonNull(secret.name()))
                .distinct()
                .toList();
    }

    private static VolumeMount mount(String volume, String path, boolean readOnly) {
        return new VolumeMountBuilder()
                .withName(volume)
                .withMountPath(path)
                .withReadOnly(readOnly)
                .build();
    }

    private static String folderOf(String file) {
        return file.substring(0, file.lastIndexOf('/'));
    }

    private static ResourceRequirements resources(String cpu, String memory, String memoryLimit) {
        return new ResourceRequirementsBuilder()
                .addToRequests("cpu", new Quantity(cpu))
                .addToRequests("memory", new Quantity(memory))
                .addToLimits("memory", new Quantity(memoryLimit))
                .build();
    }
}
