package dev.longshore.tests.faults;

import dev.longshore.crds.LoadJobStatus;
import java.util.List;

/** A job that a {@link Driver} has started. */
interface RunningJob extends AutoCloseable {
    /**
     * Strikes the job, or the process that has connected from this address.
     *
     * @return false if there was nothing left to strike
     */
    boolean inflict(FaultKind kind, String client);

    /** Its last status, also if it was deleted. */
    LoadJobStatus awaitEnd();

    /** Starts it again if that is what a user would do after this end, and says whether it has. */
    boolean resumeAfter(LoadJobStatus end);

    List<String> pods();

    @Override
    void close();
}
