package bench;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Recording;
import harness.Samples;
import harness.Snapshots;
import harness.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** What is left of a recording after kill -9. */
final class KillSection implements Section {
    private static final int FLUSH_MILLIS = 50;
    /** A flush that falls due has to wait for a core, and then to be written. */
    private static final int SLACK_MILLIS = 50;
    private static final int LATEST_MILLIS = 600;

    /** `lostMillis` is CPU time that the program had reported but that the file lacks. */
    private record Remains(boolean opensInJfr, boolean opensInTool, boolean named, double lostMillis) { }

    @Override
    public String name() {
        return "kill";
    }

    @Override
    public String title() {
        return "After kill -9";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Table table = new Table("Killed at random moments in the first " + LATEST_MILLIS + " ms of work, on each "
                + "JDK in turn; sampler with `flush=" + FLUSH_MILLIS + "ms`, the others as they come. Target: every "
                + "file opens in both readers, with named frames up to the last flush (allowing " + SLACK_MILLIS
                + " ms to write it).", "profiler", "kills", "open in `jfr`", "open in `sampler`", "all frames named",
                "most CPU time lost, ms", "target")) {
            for (Profiler profiler : Profiler.available()) {
                kills(table, profiler, length.count(profiler == Profiler.SAMPLER ? 100 : 5));
            }
        }
        try (Table table = new Table("A copy of the file after each write of one run. Target: each opens in `sampler`.",
                "writes", "open in `sampler`", "target")) {
            List<Path> states = Snapshots.of(new Jvm(Jdk.usual(), "RandomStacks", length.seconds(2), 40)
                    .sampled("interval=1ms,flush=50ms"));
            int open = 0;
            for (Path state : states) open += opensInTool(state) ? 1 : 0;
            table.row(states.size(), open, Table.verdict(open == states.size()));
        }
    }

    private static void kills(Table table, Profiler profiler, int count) throws Exception {
        Random moments = new Random(1);
        List<Callable<Remains>> jobs = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Jdk jdk = Jdk.all().get(i % Jdk.all().size());
            int millis = moments.nextInt(LATEST_MILLIS);
            jobs.add(() -> kill(profiler, jdk, millis));
        }
        List<Remains> all = new ArrayList<>();
        TwoAtATime.run(jobs, all::add);

        double lost = all.stream().mapToDouble(Remains::lostMillis).max().orElseThrow();
        boolean met = lost <= FLUSH_MILLIS + SLACK_MILLIS
                && all.stream().allMatch(remains -> remains.opensInJfr && remains.opensInTool && remains.named);
        table.row(profiler, count, count(all, Remains::opensInJfr), count(all, Remains::opensInTool),
                count(all, Remains::named), Table.format("%.0f", lost),
                profiler == Profiler.SAMPLER ? Table.verdict(met) : Table.NONE);
    }

    private static Remains kill(Profiler profiler, Jdk jdk, int millis) throws Exception {
        Jvm jvm = profiler.addTo(new Jvm(jdk, "WorkUntilEof"), 1000);
        if (profiler == Profiler.SAMPLER) jvm.agent("flush=" + FLUSH_MILLIS + "ms");
        Outcome outcome;
        try (Child child = jvm.start()) {
            child.awaitOutput("cpu_ns=");
            Thread.sleep(millis);
            outcome = child.kill();
        }

        Path file = outcome.folder().resolve(Jvm.FILE);
        boolean opensInJfr = Child.run(Jdk.host().program("jfr"), "summary", file).status() == 0;
        double cpuMillis = outcome.number("cpu_ns") / 1e6;
        try {
            Samples samples = Recording.read(file, 1_000_000).samples();
            boolean named = samples.list().stream().allMatch(sample -> sample.stack().isNamed());
            return new Remains(opensInJfr, opensInTool(file), named,
                    cpuMillis - samples.onThread("work").nanos() / 1e6);
        } catch (IOException unreadable) {
            return new Remains(false, opensInTool(file), false, cpuMillis);
        }
    }

    private static boolean opensInTool(Path file) throws Exception {
        return Tool.run("report", file).status() == 0;
    }

    private static long count(List<Remains> all, Predicate<Remains> condition) {
        return all.stream().filter(condition).count();
    }
}
