package dev.longshore.controller;

import dev.longshore.crds.LoadJob;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;

/** The metadata of what a job owns. */
final class Children {
    static final String JOB_LABEL = "longshore.dev/job";
    static final String UID_LABEL = "longshore.dev/job-uid";

    private Children() {}

    static ObjectMeta metadata(LoadJob job, String name) {
        ObjectMeta owner = job.getMetadata();
        var metadata = new ObjectMetaBuilder()
                .withNamespace(owner.getNamespace())
                .withName(name)
                .addToLabels(JOB_LABEL, owner.getName())
                .addToLabels(UID_LABEL, owner.getUid())
                .addToLabels("app.kubernetes.io/managed-by", "longshore");
        // A foreground deletion would collect the very pod that is to drop the job's staging.
        if (!job.isMarkedForDeletion()) {
            metadata.addToOwnerReferences(new OwnerReferenceBuilder()
                    .withApiVersion(job.getApiVersion())
                    .withKind(job.getKind())
                    .withName(owner.getName())
                    .withUid(owner.getUid())
                    .withController(true)
                    .build());
        }
        return metadata.build();
    }
}
