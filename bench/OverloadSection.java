package bench;

import static bench.Table.format;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Samples;
import harness.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Shares of CPU time and of wall time, at the default interval, in a JVM that shares a CPU with four busy loops. */
final class OverloadSection implements Section {
    private static final int MICROS = 10_000;
    private static final double CPU_SECONDS = 12;
    private static final double WALL_SECONDS = 40;
    /** Methods of Cycles. */
    private static final List<List<String>> CYCLES = List.of(List.of("brief", "rest"),
            List.of("medium", "inPoll", "lengthy", "rest", "inNative", "longRest"));

    @Override
    public String name() {
        return "overload";
    }

    @Override
    public String title() {
        return "An overloaded machine";
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Callable<Object[]>> cpu = new ArrayList<>();
        for (Workload workload : Workload.WITH_KNOWN_SHARES) {
            for (boolean hasPerf : List.of(true, false)) {
                for (Profiler profiler : profilers()) cpu.add(() -> measureCpu(profiler, workload, hasPerf, length));
            }
        }
        try (Table table = new Table("CPU time at 10ms on " + Jdk.usual() + ". Chance is three standard deviations. "
                + "Target: each share within 2 points beyond chance.", "workload", "perf", "profiler", "samples",
                "worst share, points off", "chance", "marked as uneven", "the agent's share of a CPU", "target")) {
            TwoAtATime.run(cpu, table::row);
        }
        List<Callable<Object[]>> wall = new ArrayList<>();
        for (List<String> cycle : CYCLES) {
            for (Profiler profiler : profilers()) wall.add(() -> measureWall(profiler, cycle, true, length));
            wall.add(() -> measureWall(Profiler.SAMPLER, cycle, false, length));
        }
        try (Table table = new Table("Recorded wall time over that measured, for each method of a thread that computes "
                + "and waits in turn. Target: within 10%.", "profiler", "perf", "methods", "target")) {
            TwoAtATime.run(wall, table::row);
        }
    }

    private static List<Profiler> profilers() {
        return Profiler.availableOf(Profiler.SAMPLER, Profiler.ASYNC_PROFILER);
    }

    private static Jvm overloaded(Jvm jvm, boolean hasPerf) throws Exception {
        return (hasPerf ? jvm : jvm.withoutPerf()).overloaded();
    }

    private static Object[] measureCpu(Profiler profiler, Workload workload, boolean hasPerf, RunLength length)
            throws Exception {
        long start = System.nanoTime();
        Run run = profiler.record(overloaded(workload.on(Jdk.usual(), length.seconds(CPU_SECONDS)), hasPerf), MICROS);
        double nanos = System.nanoTime() - start;
        Samples work = run.work();
        Workload.Share worst = workload.shares(run).stream().max((a, b) -> Double.compare(a.error(), b.error()))
                .orElseThrow();
        double chance = 3 * Math.sqrt(worst.measured() * (1 - worst.measured()) / work.effectiveCount());
        boolean ours = profiler == Profiler.SAMPLER;
        return new Object[] {workload, hasPerf ? "allowed" : "forbidden", profiler, work.count(),
            format("%.1f", 100 * worst.error()), format("%.1f", 100 * chance),
            ours ? format("%.0f%%", 100.0 * run.recording().health("unevenTime") / run.samples().nanos()) : Table.NONE,
            ours ? format("%.1f%%", 100 * run.recording().health("agentTime|handlerTime") / nanos) : Table.NONE,
            ours ? Table.verdict(worst.error() <= chance + 0.02) : Table.NONE};
    }

    private static Object[] measureWall(Profiler profiler, List<String> cycle, boolean hasPerf, RunLength length)
            throws Exception {
        Object[] program = Stream.concat(Stream.of("Cycles", length.seconds(WALL_SECONDS)), cycle.stream()).toArray();
        Run run = profiler.recordWall(overloaded(new Jvm(Jdk.usual(), program), hasPerf));
        List<String> parts = new ArrayList<>();
        boolean isMet = true;
        for (String method : cycle) {
            double ratio = (double) run.wall().holding("Cycles." + method).nanos() / run.number(method + "_ns");
            parts.add(format("`%s` %.2f", method, ratio));
            isMet &= Math.abs(ratio - 1) <= 0.1;
        }
        return new Object[] {profiler, hasPerf ? "allowed" : "forbidden", String.join(", ", parts),
            profiler == Profiler.SAMPLER ? Table.verdict(isMet) : Table.NONE};
    }
}
