package bench;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import java.nio.file.Files;
import java.util.List;

/** What a profiler adds to a JVM that does nothing. */
final class StartupSection implements Section {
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
    public void run(Effort effort) throws Exception {
        List<Profiler> profilers = Profiler.availableOf(Profiler.values());
        // Brings the files of each into the page cache.
        for (Profiler profiler : profilers) measure(profiler);
        Rounds<Cost> rounds = new Rounds<>(effort.count(21), profilers, StartupSection::measure);

        try (Comparison table = new Comparison(Table.format("Hello on %s at 10ms; alone it takes %.0f ms and %.0f MB.",
                Jdk.usual(), rounds.series(Profiler.NONE, Cost::millis).median(),
                rounds.series(Profiler.NONE, Cost::megabytes).median()))) {
            table.row("added time, ms", profiler -> rounds.added(profiler, Cost::millis), 1.0 / 5);
            table.row("added peak memory, MB", profiler -> rounds.added(profiler, Cost::megabytes), 1.0 / 3);
        }
    }

    private static Cost measure(Profiler profiler) throws Exception {
        Jvm jvm = new Jvm(Jdk.usual(), "Hello").through("/usr/bin/time", "--format=%M", "--output=peak");
        Outcome outcome = profiler.addTo(jvm, 10_000).run().succeeded();
        long kilobytes = Long.parseLong(Files.readString(outcome.folder().resolve("peak")).trim());
        return new Cost(outcome.nanos() / 1e6, kilobytes / 1024.0);
    }
}
