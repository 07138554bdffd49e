package bench;

import static bench.Table.format;

import harness.Jdk;
import harness.Run;
import harness.Workload;
import java.util.List;

/** How many stacks fail to reach their root. */
final class WholeSection implements Section {
    private static final double MOST_NOT_WHOLE = 0.04;

    private record Tally(long samples, long notWhole, long unmarked, long recordedNanos, long cpuNanos) {
        static Tally of(Run run) {
            return new Tally(run.work().count(), run.work().lacking(Workload.ROOT).count(),
                    Workload.brokenWithoutMarker(run).count(), run.work().nanos(), run.number("cpu_ns"));
        }

        Tally plus(Tally other) {
            return new Tally(samples + other.samples, notWhole + other.notWhole, unmarked + other.unmarked,
                    recordedNanos + other.recordedNanos, cpuNanos + other.cpuNanos);
        }

        double share() {
            return (double) notWhole / samples;
        }
    }

    @Override
    public String name() {
        return "whole";
    }

    @Override
    public String title() {
        return "Whole stacks";
    }

    @Override
    public void run(Effort effort) throws Exception {
        try (Table table = new Table("Stacks that lack `Work.root` at 1ms, with coverage in brackets: a profiler can "
                + "also drop what it cannot walk. Target: at most 4%, each one marked with its reason.", "workload",
                "JDK", "samples", "sampler", "unmarked", "async-profiler", "JDK recorder", "target")) {
            for (Workload workload : Workload.HARD_TO_WALK) {
                for (Jdk jdk : Jdk.all().stream().filter(workload::runsOn).toList()) {
                    measure(table, workload, jdk, effort);
                }
            }
        }
    }

    private static void measure(Table table, Workload workload, Jdk jdk, Effort effort) throws Exception {
        List<Profiler> profilers = Profiler.available();
        Rounds<Tally> rounds = new Rounds<>(effort.count(2), profilers,
                profiler -> Tally.of(profiler.record(workload.on(jdk, effort.seconds(1.5)), 1000)));
        Tally ours = total(rounds, Profiler.SAMPLER);
        table.row(workload, jdk.version(), ours.samples, describe(ours), ours.unmarked,
                profilers.contains(Profiler.ASYNC_PROFILER)
                        ? describe(total(rounds, Profiler.ASYNC_PROFILER)) : Table.NONE,
                describe(total(rounds, Profiler.JDK_RECORDER)),
                Table.verdict(ours.share() <= MOST_NOT_WHOLE && ours.unmarked == 0));
    }

    private static Tally total(Rounds<Tally> rounds, Profiler profiler) {
        return rounds.of(profiler).stream().reduce(Tally::plus).orElseThrow();
    }

    private static String describe(Tally tally) {
        return format("%.2f%% (%.0f%%)", 100 * tally.share(), 100.0 * tally.recordedNanos / tally.cpuNanos);
    }
}
