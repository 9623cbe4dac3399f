package dev.longshore.tests.faults;

import dev.longshore.crds.LoadJobStatus;
import dev.longshore.crds.Phase;
import dev.longshore.crds.TableStatus;
import dev.longshore.servers.Trap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.stream.Collectors;

/** One seeded run: it starts the job, strikes it as the scenario says, and checks what is left. */
final class Trial {
    /** @param problems empty if every promise held */
    record Result(Scenario scenario, String outcome, List<Fault> fired, List<String> problems) {}

    private final Scenario scenario;
    private final Servers servers;
    private final Driver driver;
    private final ExecutorService threads;
    private final List<Fault> fired = new CopyOnWriteArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    Trial(Scenario scenario, Servers servers, Driver driver, ExecutorService threads) {
        this.scenario = scenario;
        this.servers = servers;
        this.driver = driver;
        this.threads = threads;
    }

    Result run() {
        String outcome = "Broken";
        try (Rig rig = new Rig(servers, driver, "seed-" + scenario.seed())) {
            outcome = run(rig, new TargetModel(scenario, servers, rig.target));
        } catch (RuntimeException | AssertionError e) {
            problems.add(e + (e.getCause() == null ? "" : ", caused by " + e.getCause()));
        } finally {
            ended.complete(true);
        }
        return new Result(scenario, outcome, List.copyOf(fired), List.copyOf(problems));
    }

    private String run(Rig rig, TargetModel model) {
        Map<Trap, Fault> traps = new LinkedHashMap<>();
        for (Fault fault : scenario.faults()) {
            if (fault.kind() != FaultKind.LASTING_ERROR) {
                traps.put(rig.proxyAt(fault.step()).arm(fault.step().after(fault.skipped()), fault.action()), fault);
            }
        }
        var load = new Rig.Load(
                scenario.tables().stream().map(Table::name).toList(),
                scenario.mode(),
                scenario.connections(),
                scenario.connectionsPerPod());
        try (RunningJob job = rig.start(
                servers.shop,
                load,
                spec -> spec.put("failurePolicy", scenario.stopOnFailure() ? "Stop" : "Continue"))) {
            List<CompletableFuture<Void>> strikes = traps.entrySet().stream()
                    .map(armed ->
                            CompletableFuture.runAsync(() -> strike(armed.getValue(), armed.getKey(), job), threads))
                    .toList();
            LoadJobStatus status = job.awaitEnd();
            // A job that never began has met none of its faults yet.
            while (status.reason().equals("Unreachable") && job.resumeAfter(status)) {
                status = job.awaitEnd();
            }
            ended.complete(true);
            strikes.forEach(CompletableFuture::join);
            String outcome = status.reason().equals("Stopped")
                    ? "Stopped"
                    : status.phase().name();
            checkTarget(rig, model, job, status);
            boolean stopped = fired.stream().anyMatch(fault -> fault.kind() == FaultKind.STOPPED_JOB);
            if (job.resumeAfter(status)) {
                do {
                    status = job.awaitEnd();
                } while (job.resumeAfter(status));
                stopped = false;
                checkTarget(rig, model, job, status);
            }
            checkVerdict(status, stopped);
            rig.targetTables().stream()
                    .filter(table -> table.startsWith("_longshore"))
                    .forEach(table -> problems.add("LEFT BEHIND: table " + table));
            if (!problems.isEmpty()) {
                problems.add("The tables: " + status.tables());
            }
            return outcome;
        }
    }

    private void strike(Fault fault, Trap trap, RunningJob job) {
        try {
            CompletableFuture.anyOf(trap.sprung(), ended).join();
            if (trap.sprung().isDone()
                    && inflict(fault.kind(), job, trap.sprung().join().client())) {
                fired.add(fault);
                // Were this commit to arrive, the killed run would be a finished one.
                if (fault.kind() == FaultKind.KILLED_PROCESS && fault.step() == Step.CLEAN_UP) {
                    trap.cut();
                }
                Waiting.until(fault.hold(), ended::isDone);
            }
        } finally {
            trap.wake();
        }
    }

    private boolean inflict(FaultKind kind, RunningJob job, String client) {
        return switch (kind) {
            case CUT, DROPPED_REPLY, STALL, LATE_DELIVERY -> true; // The trap has done it.
            case SOURCE_RESTART, TARGET_RESTART -> {
                servers.restart(kind == FaultKind.SOURCE_RESTART ? servers.source : servers.target);
                yield true;
            }
            default -> job.inflict(kind, client);
        };
    }

    private void checkTarget(Rig rig, TargetModel model, RunningJob job, LoadJobStatus status) {
        rig.lingering(job).forEach(what -> problems.add("LEFT BEHIND: " + what));
        // A resumed run that is stopped before it has a plan says nothing of what the one before it published.
        boolean planless =
                status.tables().isEmpty() && fired.stream().anyMatch(fault -> fault.kind() == FaultKind.KILLED_PROCESS);
        // Another seed's restart of the target can outlast a local run's time for cleaning up. It is checked once
        // resumed.
        boolean unsure = servers.product != Product.POSTGRESQL
                && status.reason().equals("Stopped")
                && status.message().contains("may have been published after all");
        if (!planless && !unsure) {
            model.differences(published(status))
                    .forEach(difference -> problems.add(difference + " (" + status.message() + ")"));
        }
    }

    private void checkVerdict(LoadJobStatus status, boolean stopped) {
        Set<String> published = published(status);
        Optional<Fault> lasting = scenario.lastingError();
        boolean failedAsDoomed = lasting.isPresent()
                && status.reason().equals(TargetModel.reasonAt(lasting.get().step()));
        if (failedAsDoomed) {
            fired.add(lasting.get());
        }
        boolean rightEnd = failedAsDoomed
                || (stopped && status.reason().equals("Stopped"))
                || (lasting.isEmpty() && status.phase() == Phase.Succeeded);
        if (!rightEnd) {
            problems.add("WRONG END: %s %s: %s".formatted(status.phase(), status.reason(), status.message()));
        }
        boolean cutShort = status.phase() == Phase.Failed && (stopped || scenario.stopOnFailure());
        for (Scenario.Unit unit : scenario.units()) {
            long count = unit.tables().stream()
                    .filter(table -> published.contains(table.name()))
                    .count();
            boolean right =
                    scenario.dooms(unit) ? count == 0 : count == unit.tables().size() || (cutShort && count == 0);
            if (!right) {
                problems.add("WRONG END: %d tables of %s were published".formatted(count, unit));
            }
        }
    }

    private static Set<String> published(LoadJobStatus status) {
        return status.tables().stream()
                .filter(table -> table.phase() == Phase.Succeeded)
                .map(TableStatus::name)
                .collect(Collectors.toSet());
    }
}
