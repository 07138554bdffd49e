package bench;

import static bench.Table.format;

import harness.Collector;
import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Sample;
import harness.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Whether a virtual thread's stack continues into its stack chunks on the heap, and what a profiler adds to a yield.
 */
final class VirtualSection implements Section {
    private static final double LEAST_WHOLE = 0.99;
    private static final double SECONDS = 2.5;
    private static final String ENTRY = "DeepVirtualThreads.entry";

    @Override
    public String name() {
        return "virtual";
    }

    @Override
    public String title() {
        return "Virtual threads";
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Jdk> jdks = Jdk.all().stream().filter(jdk -> jdk.version() >= 21).toList();
        if (jdks.isEmpty()) {
            System.out.println("Not measured: virtual threads need JDK 21 or later.\n");
            return;
        }

        List<Callable<Object[]>> jobs = new ArrayList<>();
        for (Jdk jdk : jdks) {
            for (Collector collector : Collector.of(jdk)) jobs.add(() -> stacks(jdk, collector, length));
        }
        try (Table table = new Table("CPU samples that reach the task's entry method, at 1ms, of 10,000 virtual "
                + "threads that descend 20 to 400 frames, sleep, then compute. Whole stacks of the scheduler's own "
                + "work are left out. Target: 99% with every collector, and each cut "
                + "stack marked.", "JDK", "collector", "samples", "sampler", "cut and unmarked", "async-profiler",
                "JDK recorder", "target")) {
            TwoAtATime.run(jobs, table::row);
        }

        try (Table table = new Table("Nanoseconds for one yield of a virtual thread, at 10ms. Medians of the rounds, "
                + "with quartiles in brackets. Target: with `start=off`, nothing that can be measured.", "JDK",
                "without a profiler", "added by sampler", "added by async-profiler", "added with `start=off`",
                "added after a recording")) {
            for (Jdk jdk : jdks) yields(table, jdk, length);
        }
    }

    private static Object[] stacks(Jdk jdk, Collector collector, RunLength length) throws Exception {
        Samples ours = inTasks(Profiler.SAMPLER, jdk, collector, length);
        int unmarked = ours.lacking(ENTRY).where(sample -> !sample.stack().isMarked()).count();
        boolean enough = whole(ours) >= LEAST_WHOLE;
        if (!enough || unmarked > 0) {
            Roots.explain(collector + " on " + jdk,
                    ours.lacking(ENTRY).where(sample -> !enough || !sample.stack().isMarked()));
        }
        return new Object[] {jdk.version(), Table.title(collector), ours.count(), percent(ours), unmarked,
            Profiler.ASYNC_PROFILER.isAvailable()
                    ? percent(inTasks(Profiler.ASYNC_PROFILER, jdk, collector, length)) : Table.NONE,
            collector == Collector.G1 ? percent(inTasks(Profiler.JDK_RECORDER, jdk, collector, length)) : Table.NONE,
            Table.verdict(enough && unmarked == 0)};
    }

    /** The JDK's recorder attributes a sample to the virtual thread, and the other profilers to its carrier. */
    private static Samples inTasks(Profiler profiler, Jdk jdk, Collector collector, RunLength length) throws Exception {
        // The stacks of all the tasks are in the heap at once.
        Jvm jvm = collector.in(new Jvm(jdk, "DeepVirtualThreads", length.seconds(SECONDS))).flags("-Xmx512m");
        return profiler.record(jvm, 1000).samples()
                .where(sample -> sample.threadName().matches("task|ForkJoinPool-\\d+-worker-\\d+"))
                .where(sample -> !isSchedulers(sample));
    }

    private static boolean isSchedulers(Sample sample) {
        // A carrier that is starting or ending.
        if (sample.stack().holds("thread_native_entry") && sample.stack().frames().stream().noneMatch(Frame::isJava)) {
            return true;
        }
        return Roots.startsIn(sample, "java.util.concurrent.ForkJoinWorkerThread.run") && !sample.stack().holds(ENTRY)
                && !sample.stack().holds("DeepVirtualThreads.descend") && !sample.stack().holds("Split.mix");
    }

    private static double whole(Samples samples) {
        return (double) samples.holding(ENTRY).count() / samples.count();
    }

    private static String percent(Samples samples) {
        return format("%.2f%%", 100 * whole(samples));
    }

    private static void yields(Table table, Jdk jdk, RunLength length) throws Exception {
        List<Profiler> profilers = Profiler.availableOf(Profiler.NONE, Profiler.SAMPLER, Profiler.ASYNC_PROFILER);
        Rounds<Outcome> rounds = new Rounds<>(length.count(5), profilers, profiler ->
                profiler.addTo(new Jvm(jdk, "Yields", 0.4), 10_000).run().succeeded());
        table.row(jdk.version(), rounds.series(Profiler.NONE, VirtualSection::nanos).format("%.0f"),
                rounds.added(Profiler.SAMPLER, VirtualSection::nanos).format("%.0f"),
                Profiler.ASYNC_PROFILER.isAvailable()
                        ? rounds.added(Profiler.ASYNC_PROFILER, VirtualSection::nanos).format("%.0f") : Table.NONE,
                addedWhenIdle(jdk, "start=off", length), addedWhenIdle(jdk, "duration=50ms", length));
    }

    private static String addedWhenIdle(Jdk jdk, String options, RunLength length) throws Exception {
        return new Rounds<>(length.count(11), List.of(Profiler.NONE, Profiler.SAMPLER), profiler -> {
            Jvm jvm = new Jvm(jdk, "Yields", 0.4);
            return (profiler == Profiler.NONE ? jvm : jvm.sampled(options)).run().succeeded();
        }).added(Profiler.SAMPLER, VirtualSection::nanos).format("%.0f");
    }

    private static double nanos(Outcome outcome) {
        return outcome.number("yield_ps") / 1e3;
    }
}
