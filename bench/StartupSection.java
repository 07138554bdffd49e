package bench;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Function;

/** What a profiler adds to a JVM that does nothing, or only loads classes. */
final class StartupSection implements Section {
    private static final int CLASSES = 5000;

    private record Cost(double millis, double megabytes) { }

    @Override
    public String name() {
        return "startup";
    }

    @Override
    public String title() {
        return "Start-up time and memory";
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Profiler> profilers = Profiler.availableOf(Profiler.values());
        // Brings each profiler's files into the page cache.
        for (Profiler profiler : profilers) measure(profiler);
        Rounds<Cost> rounds = new Rounds<>(length.count(21), profilers, StartupSection::measure);

        try (Comparison table = new Comparison(Table.format("Hello on %s at 10ms; alone it takes %.0f ms and %.0f MB.",
                Jdk.usual(), rounds.series(Profiler.NONE, Cost::millis).median(),
                rounds.series(Profiler.NONE, Cost::megabytes).median()))) {
            table.row("added time, ms", profiler -> rounds.added(profiler, Cost::millis), 1.0 / 5);
            table.row("added peak memory, MB", profiler -> rounds.added(profiler, Cost::megabytes), 1.0 / 3);
        }
        compareClassLoading(length);
    }

    /** Includes JDK 8, where each new jmethodID costs more than the one before. */
    private static void compareClassLoading(RunLength length) throws Exception {
        List<Profiler> profilers = Profiler.availableOf(Profiler.NONE, Profiler.SAMPLER, Profiler.ASYNC_PROFILER);
        try (Table table = new Table("Time to load " + CLASSES + " classes of 20 methods into one loader, at 10ms."
                + " Medians of the rounds, with quartiles in brackets. There is no target.", "JDK",
                "without a profiler, ms", "sampler / no profiler", "sampler / async-profiler")) {
            for (Jdk jdk : Jdk.all()) {
                if (jdk.version() != 8 && !jdk.equals(Jdk.usual())) continue;
                Rounds<Long> rounds = new Rounds<>(length.count(5), profilers, profiler ->
                        profiler.addTo(new Jvm(jdk, "ManyClasses", CLASSES), 10_000).run().succeeded()
                        .number("load_ns"));
                Function<Profiler, Rounds.Series> millis = profiler -> rounds.series(profiler, nanos -> nanos / 1e6);
                Rounds.Series ours = millis.apply(Profiler.SAMPLER);
                table.row(jdk.version(), millis.apply(Profiler.NONE).format("%.0f"),
                        ours.over(millis.apply(Profiler.NONE)).format("%.2f"), Profiler.ASYNC_PROFILER.isAvailable()
                                ? ours.over(millis.apply(Profiler.ASYNC_PROFILER)).format("%.2f") : Table.NONE);
            }
        }
    }

    private static Cost measure(Profiler profiler) throws Exception {
        Jvm jvm = new Jvm(Jdk.usual(), "Hello").through("/usr/bin/time", "--format=%M", "--output=peak");
        Outcome outcome = profiler.addTo(jvm, 10_000).run().succeeded();
        long kilobytes = Long.parseLong(Files.readString(outcome.folder().resolve("peak")).trim());
        return new Cost(outcome.nanos() / 1e6, kilobytes / 1024.0);
    }
}
