package bench;

import static bench.Table.format;

import harness.Jdk;
import harness.Run;
import harness.Sample;
import harness.Samples;
import harness.SamplingError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** How many stacks fail to reach their root, and which of the agent's steps produced the others. */
final class WholeSection implements Section {
    private static final double MOST_NOT_WHOLE = 0.001;
    private static final double SECONDS = 5.2;
    private static final double RECORDER_SECONDS = 2;
    /** Fields of sampler.Health, and their headings. */
    private static final List<Map.Entry<String, String>> STEPS = List.of(
            Map.entry("walkedDirectly", "AsyncGetCallTrace"), Map.entry("walkedSteppedOut", "after a step out"),
            Map.entry("walkedFromCache", "from the cache"), Map.entry("walkedDecoded", "decoded"),
            Map.entry("walkedFromOutside", "while blocked"), Map.entry("walkedNative", "no Java frame"),
            Map.entry("incomplete.*|truncated", "incomplete"), Map.entry("nativeGaps", "lack native frames"));

    private record Tally(int samples, double notWhole, double coverage) {
        static Tally of(Program program, Run run) {
            int samples = run.work().count();
            return new Tally(samples, (double) broken(program, run).count() / samples, run.coverage());
        }

        boolean isWorseThan(Tally other) {
            double both = samples + other.samples;
            double pooled = (notWhole * samples + other.notWhole * other.samples) / both;
            return notWhole - other.notWhole > SamplingError.ofShare(pooled, samples / both * other.samples);
        }

        @Override
        public String toString() {
            return format("%.2f%% (%.0f%%)", 100 * notWhole, 100 * coverage);
        }
    }

    private record Result(Object[] stacks, Object[] steps) { }

    @Override
    public String name() {
        return "whole";
    }

    @Override
    public String title() {
        return "Whole stacks";
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Callable<Result>> jobs = new ArrayList<>();
        for (Program program : Program.values()) {
            List<Jdk> jdks = program.jdks();
            for (Jdk jdk : jdks) {
                // Runs alone: the JDK's recorder samples by the wall clock, so a parallel run would skew it.
                Object recorder = jdk.equals(jdks.get(jdks.size() - 1))
                        ? peer(Profiler.JDK_RECORDER, program, jdk, RECORDER_SECONDS, length) : Table.NONE;
                jobs.add(() -> measure(program, jdk, recorder, length));
            }
        }

        List<Object[]> steps = new ArrayList<>();
        try (Table table = new Table("Stacks of the working threads that do not run from `Thread.run` through the "
                + "program's root method, at 1ms. Coverage is in brackets: a profiler can also drop what it cannot "
                + "walk. Target: at most 0.1%, each one marked with its reason, and as few marked on all threads; "
                + "coverage of 97 to 103%; and no worse than async-profiler by four standard deviations.", "program",
                "JDK", "collector", "samples", "sampler", "unmarked", "marked, all threads", "async-profiler",
                "JDK recorder", "target")) {
            TwoAtATime.run(jobs, result -> {
                table.row(result.stacks);
                steps.add(result.steps);
            });
        }
        try (Table table = new Table("The step that produced each of sampler's stacks in those runs, on all threads, "
                + "from `sampler.Health`.", Stream.concat(Stream.of("program", "JDK"),
                        STEPS.stream().map(Map.Entry::getValue)).toArray(String[]::new))) {
            steps.forEach(table::row);
        }
    }

    private static Result measure(Program program, Jdk jdk, Object recorder, RunLength length) throws Exception {
        Tally peer = Profiler.ASYNC_PROFILER.isAvailable()
                ? peer(Profiler.ASYNC_PROFILER, program, jdk, SECONDS, length) : null;
        Run run = Profiler.SAMPLER.record(program.on(jdk, length.seconds(SECONDS)), 1000);
        Tally ours = Tally.of(program, run);
        Samples marked = run.samples().where(sample -> sample.stack().isMarked());
        double markedShare = (double) marked.count() / run.samples().count();
        Samples unmarked = unmarked(program, run);

        if (unmarked.count() > 0) Roots.explain(program + " on " + jdk + ", unmarked", unmarked);
        if (ours.notWhole > MOST_NOT_WHOLE) Roots.explain(program + " on " + jdk, broken(program, run));
        if (markedShare > MOST_NOT_WHOLE) Roots.explain(program + " on " + jdk + ", all threads", marked);
        boolean met = Math.max(ours.notWhole, markedShare) <= MOST_NOT_WHOLE && Math.abs(ours.coverage - 1) <= 0.03
                && unmarked.count() == 0 && (peer == null || !ours.isWorseThan(peer));
        Object[] stacks = {program, jdk.version(), Table.title(program.collector(jdk)), ours.samples, ours,
            unmarked.count(), format("%.2f%%", 100 * markedShare), peer == null ? Table.NONE : peer, recorder,
            Table.verdict(met)};
        return new Result(stacks, Stream.concat(Stream.of(program, jdk.version()),
                STEPS.stream().map(step -> run.recording().health(step.getKey()))).toArray());
    }

    private static Tally peer(Profiler peer, Program program, Jdk jdk, double seconds, RunLength length)
            throws Exception {
        return Tally.of(program, peer.record(program.on(jdk, length.seconds(seconds)), 1000));
    }

    private static Samples broken(Program program, Run run) {
        return run.work().where(sample -> !isWhole(program, sample));
    }

    /** Leaves out the moments in which a thread starts and ends, when it rightly lacks the root method. */
    private static Samples unmarked(Program program, Run run) {
        Samples rooted = run.work().holding(program.root());
        return broken(program, run).where(sample -> !sample.stack().isMarked()).where(sample -> {
            List<Instant> times = rooted.where(other -> other.thread().getOSThreadId()
                    == sample.thread().getOSThreadId()).list().stream().map(Sample::time).toList();
            return times.stream().anyMatch(sample.time()::isAfter) && times.stream().anyMatch(sample.time()::isBefore);
        });
    }

    /** The JVM calls Thread.exit once Thread.run has returned. */
    private static boolean isWhole(Program program, Sample sample) {
        return Roots.startsIn(sample, "java.lang.Thread.run") && sample.stack().holds(program.root())
                || Roots.startsIn(sample, "java.lang.Thread.exit");
    }
}
