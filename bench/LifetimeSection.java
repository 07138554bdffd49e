package bench;

import static bench.Table.format;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/** Each thread's recorded time, running or not, against how long it lived. */
final class LifetimeSection implements Section {
    private static final double SECONDS = 3;
    private static final int LOAD_PER_CORE = 4;
    /** Threads of ThreadStates. */
    private static final List<String> THREADS = List.of("sleeps", "parks", "polls", "contends", "computes and sleeps",
            "computes and parks", "computes and polls");

    @Override
    public String name() {
        return "lifetime";
    }

    @Override
    public String title() {
        return "All of a thread's time";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Table table =
                new Table("Recorded time over lifetime in ThreadStates, at `interval=10ms,wait=10ms`: the range "
                + "over the JDKs. async-profiler is in wall mode on " + Jdk.usual() + "; the JDK's recorder does not "
                + "sample waiting threads. Overloaded means " + LOAD_PER_CORE + " more busy threads a core. "
                + "Target: 95 to 105%.", "CPU", "the thread", "sampler", "async-profiler",
                "waiting for a CPU: sampler (kernel)", "target")) {
            measure(table, "free", 0, length);
            measure(table, "overloaded", LOAD_PER_CORE * Runtime.getRuntime().availableProcessors(), length);
        }
    }

    private static void measure(Table table, String cpu, int load, RunLength length) throws Exception {
        List<Run> runs = new ArrayList<>();
        for (Jdk jdk : Jdk.all()) runs.add(record(Profiler.SAMPLER, jdk, load, length));
        Run peer = Profiler.ASYNC_PROFILER.isAvailable()
                ? record(Profiler.ASYNC_PROFILER, Jdk.usual(), load, length) : null;

        for (String thread : THREADS) {
            DoubleSummaryStatistics ours = runs.stream().mapToDouble(run -> percent(run, thread)).summaryStatistics();
            double lived = runs.stream().mapToLong(run -> run.number(thread + "_ns")).sum();
            long queued = runs.stream().mapToLong(run -> run.number(thread + "_queued_ns")).sum();
            long recordedQueued = runs.stream()
                    .mapToLong(run -> run.blocked().onThread(thread).where(Sample::waitsForCpu).nanos()).sum();
            table.row(cpu, thread, format("%.1f to %.1f%%", ours.getMin(), ours.getMax()),
                    peer == null ? Table.NONE : format("%.1f%%", percent(peer, thread)),
                    format("%.0f%% (%.0f%%)", 100 * recordedQueued / lived, 100 * queued / lived),
                    Table.verdict(ours.getMin() >= 95 && ours.getMax() <= 105));
        }
    }

    private static Run record(Profiler profiler, Jdk jdk, int load, RunLength length) throws Exception {
        return profiler.recordWall(new Jvm(jdk, "ThreadStates", length.seconds(SECONDS), load));
    }

    private static double percent(Run run, String thread) {
        return 100.0 * run.wall().onThread(thread).nanos() / run.number(thread + "_ns");
    }
}
