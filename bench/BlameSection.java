package bench;

import harness.Blame;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.RunningJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The shares of the view `blame` against the truth, and what finding the owners costs. */
final class BlameSection implements Section {
    @Override
    public String name() {
        return "blame";
    }

    @Override
    public String title() {
        return "Who holds the lock";
    }

    @Override
    public void run(RunLength length) throws Exception {
        compareShares(length);
        measureThread(length);
    }

    private static void compareShares(RunLength length) throws Exception {
        List<String> scenes = List.of("single.monitor", "single.lock", "phases.monitor", "phases.lock", "chain.monitor",
                "brief.monitor", "brief.lock");
        Run run = Blame.holding(Jdk.usual(), scenes.toArray()).flags("-Dmillis=" + (int) (length.seconds(4) * 1000))
                .sampled("lock=1ms").record();
        try (Table table = new Table("Blame over the time that the program's threads waited, and the percentage of it"
                + " in each of the owner's methods, with the truth in brackets, on " + Jdk.usual() + ". The holds of"
                + " `brief` take 0.1 and 0.3 ms. A share must be within 5 points.",
                "scene", "total", "compute", "computeMore", "doze", "target")) {
            for (String scene : scenes) {
                Blame blame = Blame.of(run.recording(), scene);
                Function<String, String> cell = method -> Table.format("%.1f (%.1f)", 100 * blame.share(method),
                        100 * blame.trueShare(run.outcome(), method));
                table.row(scene, Table.format("%.3f", blame.coverage(run.outcome())), cell.apply("compute"),
                        cell.apply("computeMore"), cell.apply("doze"),
                        Table.verdict(Stream.of("compute", "computeMore", "doze").allMatch(method ->
                                Math.abs(blame.share(method) - blame.trueShare(run.outcome(), method)) <= 0.05)));
            }
        }
    }

    private static long blameNanos(RunningJvm jvm) throws Exception {
        try (Stream<Path> tasks = Files.list(Path.of("/proc/" + jvm.child().pid() + "/task"))) {
            for (Path task : tasks.toList()) {
                if (Files.readString(task.resolve("comm")).startsWith("sampler-blame")) {
                    return Long.parseLong(Files.readString(task.resolve("schedstat")).split(" ")[0]);
                }
            }
        }
        throw new IllegalStateException("the JVM has no thread sampler-blame");
    }

    private static void measureThread(Table table, RunLength length, String name, Jvm launch) throws Exception {
        try (RunningJvm jvm = new RunningJvm(launch.sampled("lock=1ms"))) {
            Thread.sleep((long) (length.seconds(1) * 1000));
            long start = System.nanoTime();
            long before = blameNanos(jvm);
            Thread.sleep((long) (length.seconds(3) * 1000));
            double percent = 100.0 * (blameNanos(jvm) - before) / (System.nanoTime() - start);
            table.row(name, Table.format("%.2f", percent), Table.verdict(percent < 1));
        }
    }

    private static void measureThread(RunLength length) throws Exception {
        try (Table table = new Table("The blame thread's percentage of one CPU, which must be under 1.",
                "the JVM has", "CPU", "target")) {
            measureThread(table, length, "1,000 idle threads", new Jvm(Jdk.usual(), "ParkedThreads", 1000));
            measureThread(table, length, "A deadlock", new Jvm(Jdk.usual(), "Deadlocks", "mr"));
            measureThread(table, length, "Four locks that are always contended",
                    new Jvm(Jdk.usual(), "Deadlocks", "lively"));
        }
    }
}
