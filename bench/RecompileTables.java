package bench;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.Sample;
import harness.Samples;
import harness.Workload;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** How soon after an attach the hot methods have positions, and what compiling them again costs the application. */
final class RecompileTables {
    private static final int MOST_SECONDS = 10;
    private static final double MOST_MARKED = 0.05;
    private static final int MOST_STALL_MILLIS = 50;
    private static final double LEAST_THROUGHPUT = 0.9;
    private static final int LINES_A_SECOND = 10;

    /** A line that SqlTimeline printed. */
    private record Tick(long millis, long steps, long longestNanos) {
        static Tick parse(String line) {
            String[] words = line.split(" ");
            return new Tick(Long.parseLong(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]));
        }

        double rateSince(Tick earlier) {
            return (double) (steps - earlier.steps) / (millis - earlier.millis);
        }
    }

    private record Recorded(long startMillis, long endMillis, Samples work) {
        /** The share of marked time in the second that begins this long after the command. */
        double markedAfter(long millis) {
            Instant from = Instant.ofEpochMilli(startMillis + millis);
            return work.where(sample -> !sample.time().isBefore(from) && sample.time().isBefore(from.plusSeconds(1)))
                    .share(RecompileTables::isMarked);
        }

        /** From when on no second has much marked time; infinite if even the last one has. */
        double secondsToExact() {
            long last = Math.max(0, endMillis - startMillis - 1200) / 100 * 100;
            long first = last;
            while (first >= 0 && markedAfter(first) <= MOST_MARKED) first -= 100;
            return first == last ? Double.POSITIVE_INFINITY : (first + 100) / 1e3;
        }
    }

    private RecompileTables() { }

    private static boolean isMarked(Sample sample) {
        return sample.stack().names().stream().anyMatch(name -> name.endsWith(" or inlined]"));
    }

    private static String format(double seconds) {
        return Double.isFinite(seconds) ? Table.format("%.1f", seconds) : "never";
    }

    static void print(RunLength length) throws Exception {
        smallLoops(length);
        database(length);
    }

    private static Recorded record(Child jvm, String options, double seconds) throws Exception {
        Path file = jvm.folder().resolve(Jvm.FILE);
        long start = System.currentTimeMillis();
        Child.run(Project.TOOL, "record", jvm.pid(), options, "-d", Math.round(seconds * 1000) + "ms", "-o", file)
                .succeeded();
        long end = System.currentTimeMillis();
        return new Recorded(start, end, Recording.read(file).samples().onThread("work"));
    }

    private static void smallLoops(RunLength length) throws Exception {
        try (Table table = new Table("Seconds from starting `sampler record` until at most 5% of each second is marked "
                + "`or inlined`, for three methods that are inlined in a loop.", "JDK", "the loop returns",
                "it never returns", "at most", "target")) {
            for (Jdk jdk : Jdk.all()) {
                double returning = secondsToExact(jdk, "returning", length);
                double endless = secondsToExact(jdk, "endless", length);
                table.row(jdk.version(), format(returning), format(endless), MOST_SECONDS,
                        Table.verdict(Math.max(returning, endless) <= MOST_SECONDS));
            }
        }
    }

    private static double secondsToExact(Jdk jdk, String loop, RunLength length) throws Exception {
        try (Child jvm = new Jvm(jdk, "HotBeforeAttach", loop).start()) {
            jvm.awaitOutput("ready");
            double seconds = record(jvm, "recompile=on", length.seconds(4)).secondsToExact();
            jvm.finish().succeeded();
            return seconds;
        }
    }

    private static void database(RunLength length) throws Exception {
        int cpus = Runtime.getRuntime().availableProcessors();
        try (Table table = new Table("The same for 15 s of H2, after 25 s of warm-up. "
                + "The stall is the longest sleep of "
                + "1 ms in another thread, and includes collections. The worst second is compared with the mean of the "
                + "5 s before the attach. Targets: 10 s, 50 ms and 90%.", "JDK", "busy threads", "`recompile`",
                "marked at first", "at the end", "seconds to 5%", "stall, ms", "worst second", "target")) {
            List<Jdk> jdks = Jdk.all().stream().filter(Workload.H2::runsOn).toList();
            for (Jdk jdk : jdks) databaseRow(table, jdk, 1, "on", length);
            if (!jdks.contains(Jdk.usual())) return;
            databaseRow(table, Jdk.usual(), 1, "off", length);
            databaseRow(table, Jdk.usual(), cpus, "on", length);
        }
    }

    private static void databaseRow(Table table, Jdk jdk, int threads, String recompile, RunLength length)
            throws Exception {
        try (Child jvm = new Jvm(jdk, "SqlTimeline", threads).jar(Project.JARS.resolve("h2.jar")).start()) {
            jvm.awaitOutput("\n");
            Thread.sleep((long) (1000 * length.seconds(25)));
            Recorded recorded = record(jvm, "recompile=" + recompile, 1 + length.seconds(14));
            List<Tick> ticks = jvm.finish().succeeded().out().lines().map(Tick::parse).toList();
            int first = (int) ticks.stream().filter(tick -> tick.millis() < recorded.startMillis()).count() - 1;
            int end = (int) ticks.stream().filter(tick -> tick.millis() <= recorded.endMillis()).count();
            double before = ticks.get(first).rateSince(ticks.get(Math.max(0, first - 5 * LINES_A_SECOND)));
            double worst = IntStream.range(first + LINES_A_SECOND, end)
                    .mapToDouble(i -> ticks.get(i).rateSince(ticks.get(i - LINES_A_SECOND))).min().orElse(0) / before;
            double stall = ticks.subList(first + 1, end).stream().mapToLong(Tick::longestNanos).max().orElse(0) / 1e6;
            double seconds = recorded.secondsToExact();
            table.row(jdk.version(), threads, recompile, Table.format("%.0f%%", 100 * recorded.markedAfter(0)),
                    Table.format("%.0f%%",
                            100 * recorded.markedAfter(recorded.endMillis() - recorded.startMillis() - 1200)),
                    format(seconds), Table.format("%.1f", stall), Table.format("%.0f%%", 100 * worst),
                    recompile.equals("off") ? Table.NONE : Table.verdict(seconds <= MOST_SECONDS
                            && stall <= MOST_STALL_MILLIS && worst >= LEAST_THROUGHPUT));
        }
    }
}
