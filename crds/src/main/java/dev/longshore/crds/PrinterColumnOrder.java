package dev.longshore.crds;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Puts a generated CRD's printer columns back in the order of their annotations; the generator sorts them by path. */
public final class PrinterColumnOrder implements CRDPostProcessor {
    @Override
    public HasMetadata process(HasMetadata crd, String crdSpecVersion) {
        var spec = ((CustomResourceDefinition) crd).getSpec();
        Class<?> type = Stream.of(LoadJob.class)
                .filter(candidate ->
                        candidate.getSimpleName().equals(spec.getNames().getKind()))
                .findFirst()
                .orElseThrow();
        List<String> names = Stream.of(type.getAnnotationsByType(AdditionalPrinterColumn.class))
                .map(AdditionalPrinterColumn::name)
                .toList();
        for (var version : spec.getVersions()) {
            version.setAdditionalPrinterColumns(version.getAdditionalPrinterColumns().stream()
                    .sorted(Comparator.comparingInt(column -> names.indexOf(column.getName())))
                    .toList());
        }
        return crd;
    }
}
