package dev.longshore.jdbc.generic;

import static java.util.Objects.requireNonNullElse;

import dev.longshore.protocol.Reason;
import dev.longshore.spi.LoadException;
import dev.longshore.spi.SessionSettings;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** Finds the driver for a URL among the jars that the user brought. */
final class BroughtDriver {
    private BroughtDriver() {}

    static Driver find(SessionSettings settings) {
        String end = settings.endpoint().field();
        ClassLoader loader = settings.driver()
                .orElseThrow(() -> new LoadException(
                        Reason.INVALID_SPEC,
                        "%1$s.url must begin with jdbc:postgresql:, jdbc:mysql:, jdbc:mariadb:, jdbc:sqlite:, jdbc:duckdb: or jdbc:h2:, unless %1$s.driver says where its driver is."
                                .formatted(end)));
        try {
            for (Driver found : ServiceLoader.load(Driver.class, loader)) {
                Driver driver = within(loader, found);
                if (driver.acceptsURL(settings.endpoint().url())) {
                    return driver;
                }
            }
        } catch (SQLException | ServiceConfigurationError | LinkageError e) {
            throw new LoadException(
                    Reason.INVALID_SPEC,
                    "spec.%s.driver can't be loaded (%s); it must suit Java %d, and come in a folder with any jars that it needs."
                            .formatted(
                                    end,
                                    requireNonNullElse(e.getCause(), e).getMessage(),
                                    Runtime.version().feature()),
                    e);
        }
        throw new LoadException(
                Reason.INVALID_SPEC,
                "spec.%1$s.driver has no JDBC driver that takes %1$s.url; check both.".formatted(end));
    }

    /** Drivers look for their plugins through the thread's class loader. */
    private static Driver within(ClassLoader loader, Driver driver) {
        return (Driver) Proxy.newProxyInstance(loader, new Class<?>[] {Driver.class}, (proxy, method, arguments) -> {
            Thread thread = Thread.currentThread();
            ClassLoader usual = thread.getContextClassLoader();
            thread.setContextClassLoader(loader);
            try {
                return method.invoke(driver, arguments);
            } catch (InvocationTargetException e) {
                throw requireNonNullElse(e.getCause(), e);
            } finally {
                thread.setContextClassLoader(usual);
            }
        });
    }
}
