package dev.longshore.tests.faults;

import dev.longshore.crds.LoadJobSpec;
import java.util.Set;

/** Where jobs run. Their logins are in the Secrets {@code source} and {@code target}. */
interface Driver extends AutoCloseable {
    Set<FaultKind> kinds();

    /** An address of this machine that its jobs can reach. */
    String proxyAddress();

    RunningJob start(String name, LoadJobSpec spec);

    @Override
    void close();
}
