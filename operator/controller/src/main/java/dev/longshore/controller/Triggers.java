package dev.longshore.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import java.util.Set;

/** Asks for a reconciliation when the cause lies in the coordinator and not in the cluster. */
final class Triggers<P extends HasMetadata> extends AbstractEventSource<Void, P> {
    Triggers() {
        super(Void.class);
    }

    void fire(ResourceID resource) {
        getEventHandler().handleEvent(new Event(resource));
    }

    @Override
    public Set<Void> getSecondaryResources(P primary) {
        return Set.of();
    }
}
