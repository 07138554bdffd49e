package bench;

import static bench.Table.format;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Recording;
import harness.Sample;
import java.util.List;

/** What it costs to sample threads that are blocked, and whether that disturbs them. */
final class IdleSection implements Section {
    private static final int THREADS = 2000;
    private static final List<Integer> MORE_THREADS = List.of(6000, 20_000);
    private static final double MOST_RATIO = 0.1;
    private static final List<Profiler> PROFILERS =
            Profiler.availableOf(Profiler.NONE, Profiler.SAMPLER, Profiler.ASYNC_PROFILER);

    /** Rounds of IdleThreads with this many threads, which measured its CPU time for this many seconds. */
    private record Measurement(int threads, double seconds, Rounds<Outcome> rounds) {
        static Measurement measure(int threads, double seconds, int count) throws Exception {
            return new Measurement(threads, seconds, new Rounds<>(count, PROFILERS, profiler ->
                    profiler.addWallTo(new Jvm(Jdk.usual(), "IdleThreads", seconds, threads, 1000)).run().succeeded()));
        }

        /** The CPU time that the profiler adds, in percent of a core. */
        Rounds.Series added(Profiler profiler) {
            return rounds.added(profiler, outcome -> outcome.number("process_cpu_ns") / seconds / 1e7);
        }

        /** The CPU time that sampler adds for each thread, in microseconds a second. */
        double addedPerThread() {
            return added(Profiler.SAMPLER).median() * 1e4 / threads;
        }
    }

    @Override
    public String name() {
        return "idle";
    }

    @Override
    public String title() {
        return "Many blocked threads";
    }

    @Override
    public void run(RunLength length) throws Exception {
        Measurement measured = Measurement.measure(THREADS, length.seconds(5), length.count(3));
        Rounds<Outcome> turns = new Rounds<>(1, PROFILERS, profiler ->
                profiler.addWallTo(new Jvm(Jdk.usual(), "ThreadStates", length.seconds(2), 0)).run().succeeded());
        try (Table table =
                new Table("`IdleThreads 5 2000 1000` on " + Jdk.usual() + " at `interval=10ms,wait=10ms`, and "
                + "async-profiler in wall mode at 10ms. CPU figures are medians of the rounds, with quartiles in "
                + "brackets. Target: no EINTR, and at most 1/10 of async-profiler's added CPU.",
                "figure", "sampler", "async-profiler", "sampler / async-profiler", "target")) {
            interruptions(table, "EINTR in IdleThreads", measured.rounds);
            interruptions(table, "EINTR in a thread that computes and polls in turn", turns);
            Rounds.Series ours = measured.added(Profiler.SAMPLER);
            Rounds.Series peer = Profiler.ASYNC_PROFILER.isAvailable() ? measured.added(Profiler.ASYNC_PROFILER) : null;
            table.row("added CPU, % of a core", ours.format("%.1f"), peer == null ? Table.NONE : peer.format("%.1f"),
                    peer == null ? Table.NONE : ours.over(peer).format("%.2f"),
                    peer == null ? Table.NONE : Table.verdict(ours.over(peer).median() <= MOST_RATIO));
        }

        try (Table table = new Table("The same with more threads, in one round. A profiler can also save CPU by "
                + "sampling less often. Target: every thread is recorded, and none costs more than one of " + THREADS
                + " does.", "threads", "recorded", "sampler, % of a core", "microseconds a thread and second",
                "polls delayed", "async-profiler, % of a core", "target")) {
            growth(table, measured, measured);
            for (int threads : MORE_THREADS) {
                growth(table, Measurement.measure(THREADS + length.count(threads - THREADS), length.seconds(2), 1),
                        measured);
            }
        }
    }

    private static void interruptions(Table table, String name, Rounds<Outcome> rounds) {
        table.row(name, interruptions(rounds.of(Profiler.SAMPLER)),
                Profiler.ASYNC_PROFILER.isAvailable() ? interruptions(rounds.of(Profiler.ASYNC_PROFILER)) : Table.NONE,
                Table.NONE, Table.verdict(sum(rounds.of(Profiler.SAMPLER), "eintr") == 0));
    }

    private static String interruptions(List<Outcome> outcomes) {
        return sum(outcomes, "eintr") + " of " + sum(outcomes, "polls") + " polls";
    }

    private static long sum(List<Outcome> outcomes, String name) {
        return outcomes.stream().mapToLong(outcome -> outcome.number(name)).sum();
    }

    private static void growth(Table table, Measurement measured, Measurement smallest) throws Exception {
        Recording recording = Recording.read(measured.rounds.of(Profiler.SAMPLER).get(0).folder().resolve(Jvm.FILE));
        long recorded = recording.blocked().list().stream().map(Sample::threadName)
                .filter(name -> name.startsWith("idle-")).distinct().count();
        table.row(measured.threads, recorded, format("%.1f", measured.added(Profiler.SAMPLER).median()),
                format("%.1f", measured.addedPerThread()),
                format("%.0f%%", 100.0 * recording.health("looksLate") / recording.health("looks")),
                Profiler.ASYNC_PROFILER.isAvailable()
                        ? format("%.1f", measured.added(Profiler.ASYNC_PROFILER).median()) : Table.NONE,
                Table.verdict(recorded == measured.threads && measured.addedPerThread() <= smallest.addedPerThread()));
    }
}
