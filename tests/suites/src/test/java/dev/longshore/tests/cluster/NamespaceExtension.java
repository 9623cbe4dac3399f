package dev.longshore.tests.cluster;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Makes a fresh namespace for each parameter, prints its state if the test fails, and deletes it. */
final class NamespaceExtension implements ParameterResolver, AfterEachCallback {
    private final List<Namespace> open = new ArrayList<>();

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
        return parameter.getParameter().getType() == Namespace.class;
    }

    @Override
    public Namespace resolveParameter(ParameterContext parameter, ExtensionContext test) {
        Namespace namespace = Namespace.create();
        open.add(namespace);
        return namespace;
    }

    @Override
    public void afterEach(ExtensionContext test) {
        List<Namespace> used = List.copyOf(open);
        open.clear();
        if (test.getExecutionException().isPresent()) {
            used.forEach(namespace -> System.err.println(namespace.diagnostics()));
        }
        used.forEach(Namespace::delete);
    }
}
