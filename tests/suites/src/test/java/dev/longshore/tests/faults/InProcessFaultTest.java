package dev.longshore.tests.faults;

import org.junit.jupiter.api.Test;

class InProcessFaultTest {
    @Test
    void everyPromiseHoldsUnderSeededFaults() {
        try (Servers servers = new Servers();
                Driver driver = new InProcessDriver(servers)) {
            new SeededRuns(servers, driver, 50, 10).assertEveryPromiseHeld();
        }
    }
}
