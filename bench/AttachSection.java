package bench;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Sample;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** How soon an attach gives samples, how long it holds up the application, and how late a stream is. */
final class AttachSection implements Section {
    private static final int LIBRARIES = 300;
    private static final int CLASSES = 50_000;
    private static final int MOST_FIRST_MILLIS = 300;
    private static final int MOST_STALL_MILLIS = 50;
    private static final int MOST_DELAY_MILLIS = 2000;

    private record Attach(double firstMillis, double stallMillis) { }

    @Override
    public String name() {
        return "attach";
    }

    @Override
    public String title() {
        return "Attaching and streaming";
    }

    @Override
    public void run(RunLength length) throws Exception {
        firstSample(length);
        stalls(length);
        RecompileTables.print(length);
        streamDelay(length);
    }

    private static void firstSample(RunLength length) throws Exception {
        List<Profiler> profilers = Profiler.availableOf(Profiler.SAMPLER, Profiler.ASYNC_PROFILER);
        Rounds<Attach> rounds = new Rounds<>(length.count(9), profilers,
                profiler -> attach(profiler, Jdk.usual(), 1, 0));
        Rounds.Series ours = rounds.series(Profiler.SAMPLER, Attach::firstMillis);
        try (Table table = new Table("From starting `sampler record` or `asprof` to the time of the first sample of a "
                + "busy thread, at 10ms, in a small JVM on " + Jdk.usual() + " that nothing has attached to. Medians "
                + "of the rounds, with quartiles in brackets.", "figure", "value", "at most", "target")) {
            table.row("sampler, ms", ours.format("%.1f"), MOST_FIRST_MILLIS,
                    Table.verdict(ours.median() <= MOST_FIRST_MILLIS));
            if (!Profiler.ASYNC_PROFILER.isAvailable()) return;
            Rounds.Series peer = rounds.series(Profiler.ASYNC_PROFILER, Attach::firstMillis);
            table.row("async-profiler, ms", peer.format("%.1f"), Table.NONE, Table.NONE);
            table.row("sampler / async-profiler", ours.over(peer).format("%.2f"), "1.00",
                    Table.verdict(ours.over(peer).median() <= 1));
        }
    }

    private static void stalls(RunLength length) throws Exception {
        try (Table table = new Table(Table.format("A JVM with %d libraries and %,d classes, whose thread computes, "
                + "defines classes and starts threads. Its longest step, from before the attach until after the stop; "
                + "the worst round of each JDK.", LIBRARIES, CLASSES), "JDK", "profiler", "first sample, ms",
                "longest step, ms", "at most", "target")) {
            for (Jdk jdk : Jdk.all()) {
                List<Profiler> profilers = jdk.equals(Jdk.usual())
                        ? Profiler.availableOf(Profiler.NONE, Profiler.SAMPLER, Profiler.ASYNC_PROFILER)
                        : List.of(Profiler.SAMPLER);
                Rounds<Attach> rounds = new Rounds<>(length.count(2), profilers,
                        profiler -> attach(profiler, jdk, LIBRARIES, CLASSES));
                for (Profiler profiler : profilers) {
                    double first = rounds.of(profiler).stream().mapToDouble(Attach::firstMillis).max().orElseThrow();
                    double stall = rounds.of(profiler).stream().mapToDouble(Attach::stallMillis).max().orElseThrow();
                    boolean isOurs = profiler == Profiler.SAMPLER;
                    table.row(jdk.version(), profiler, profiler == Profiler.NONE ? Table.NONE : Math.round(first),
                            Table.format("%.1f", stall), isOurs ? MOST_STALL_MILLIS : Table.NONE,
                            isOurs ? Table.verdict(stall <= MOST_STALL_MILLIS) : Table.NONE);
                }
            }
        }
    }

    /** Records for one second, the shortest duration that asprof accepts. */
    private static Attach attach(Profiler profiler, Jdk jdk, int libraries, int classes) throws Exception {
        try (Child jvm = new Jvm(jdk, "LargeApp", libraries, classes).flags("-XX:-PerfDisableSharedMem").start()) {
            jvm.awaitOutput("ready");
            Path file = jvm.folder().resolve(Jvm.FILE);
            Object[] command = switch (profiler) {
                case SAMPLER -> new Object[] {Project.TOOL, "record", jvm.pid(), "-d", "1s", "-o", file};
                case ASYNC_PROFILER -> new Object[] {Project.asyncProfiler().orElseThrow().resolve("bin/asprof"),
                    "-e", "cpu", "-i", "10ms", "-d", 1, "-f", file, jvm.pid()};
                default -> new Object[] {"sleep", 1};
            };
            Instant typed = Instant.now();
            Child.run(command).succeeded();
            Outcome outcome = jvm.finish().succeeded();
            Instant first = profiler == Profiler.NONE ? typed : Recording.read(file).samples().holding("LargeApp.step")
                    .list().stream().map(Sample::time).min(Instant::compareTo).orElseThrow();
            return new Attach(Duration.between(typed, first).toNanos() / 1e6, outcome.number("longest_ns") / 1e6);
        }
    }

    private static void streamDelay(RunLength length) throws Exception {
        List<Jdk> readers = Jdk.all().stream().filter(jdk -> jdk.version() >= 17).toList();
        List<Child> streamReaders = new ArrayList<>();
        try (Child jvm = new Jvm(Jdk.usual(), "LargeApp", 1, 0).agent("stream=live,file=off").start();
                Table table = new Table("From a sample's time to its delivery by `EventStream.openRepository`, with "
                        + "`stream=DIR` and the default `flush`, once the readers have started.", "reader's JDK",
                        "samples", "median, ms", "longest, ms", "at most", "target")) {
            jvm.awaitOutput("ready");
            for (Jdk reader : readers) {
                streamReaders.add(new Jvm(reader, "StreamReader", jvm.folder().resolve("live")).start());
            }
            for (Child streamReader : streamReaders) streamReader.awaitOutput("\n");
            Instant since = Instant.now();
            Thread.sleep(MOST_DELAY_MILLIS + (long) (1000 * length.seconds(8)));
            for (int i = 0; i < readers.size(); i++) {
                List<Long> delays = streamReaders.get(i).finish().succeeded().out().lines().map(line -> line.split(" "))
                        .filter(words -> words.length > 2 && Instant.parse(words[0]).isAfter(since))
                        .map(words -> Long.valueOf(words[1])).sorted().toList();
                long longest = delays.get(delays.size() - 1);
                table.row(readers.get(i).version(), delays.size(), delays.get(delays.size() / 2), longest,
                        MOST_DELAY_MILLIS, Table.verdict(longest <= MOST_DELAY_MILLIS));
            }
            jvm.finish().succeeded();
        } finally {
            streamReaders.forEach(Child::close);
        }
    }
}
