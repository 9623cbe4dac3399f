package dev.longshore.tests.faults;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class InProcessFaultTest {
    /** All, or the one that tests/faults/run names. */
    static Stream<Product> products() {
        return Stream.of(Product.values())
                .filter(product ->
                        product.name().equalsIgnoreCase(System.getProperty("faults.database", product.name())));
    }

    @ParameterizedTest
    @MethodSource("products")
    void everyPromiseHoldsUnderSeededFaults(Product product) {
        try (Servers servers = new Servers(product);
                Driver driver = new InProcessDriver(servers)) {
            new SeededRuns(servers, driver, product == Product.POSTGRESQL ? 50 : 5, 10).assertEveryPromiseHeld();
        }
    }
}
