package dev.longshore.tests.faults;

import org.junit.jupiter.api.AfterAll;

class InProcessRecoveryTest extends RecoveryContract {
    private final Driver driver = new InProcessDriver(servers);

    @Override
    Driver driver() {
        return driver;
    }

    @AfterAll
    void closeDriver() {
        driver.close();
    }
}
