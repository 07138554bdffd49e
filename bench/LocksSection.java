package bench;

import harness.Jdk;
import harness.Jvm;
import harness.RunningJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What `lock` costs a contended wait. That is a small part of the wait's own cost, which drifts. So one JVM for each
 * profiler stays up, all on the same CPU, and they take turns with short bursts.
 */
final class LocksSection implements Section {
    private record Work(String title, String kind, int locks) { }

    private static final int BURST_MILLIS = 20;

    private static final List<Work> WORKS = List.of(
            new Work("A monitor", "monitor", 1),
            new Work("4,096 monitors", "monitor", 4096),
            new Work("A ReentrantLock", "lock", 1),
            new Work("4,096 ReentrantLocks", "lock", 4096),
            new Work("A ReentrantLock, woken at once", "woken", 1),
            new Work("4,096 ReentrantLocks, woken at once", "woken", 4096),
            new Work("A Condition, woken at once", "idle", 1));

    /** A JVM that runs programs/HandingOver. */
    private static final class Server {
        private final RunningJvm jvm;
        private int bursts;

        Server(Profiler profiler, int cpu) throws Exception {
            Jvm launch = new Jvm(Jdk.usual(), "HandingOver").through("taskset", "-c", cpu);
            if (Jdk.usual().version() > 8) launch.flags("--add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED");
            if (profiler == Profiler.SAMPLER) launch.sampled("interval=off,lock=1ms");
            if (profiler == Profiler.ASYNC_PROFILER) Profiler.withAsyncProfiler(launch, "lock=1ms");
            jvm = new RunningJvm(launch);
        }

        /** By thread, since one may end. Unlike the process's own total, these are not rounded to ticks. */
        private Map<Path, Long> cpuNanos() throws IOException {
            Map<Path, Long> nanos = new LinkedHashMap<>();
            try (Stream<Path> tasks = Files.list(Path.of("/proc/" + jvm.child().pid() + "/task"))) {
                for (Path task : tasks.toList()) {
                    try {
                        nanos.put(task, Long.parseLong(Files.readString(task.resolve("schedstat")).split(" ")[0]));
                    } catch (IOException ended) {
                        continue;
                    }
                }
            }
            return nanos;
        }

        double nanosPerWait(Work work) throws Exception {
            Map<Path, Long> before = cpuNanos();
            jvm.child().send(work.kind() + " " + work.locks() + " " + BURST_MILLIS);
            jvm.child().awaitOutput("done " + ++bursts + ".");
            double nanos = cpuNanos().entrySet().stream()
                    .mapToDouble(task -> task.getValue() - before.getOrDefault(task.getKey(), 0L)).sum();
            return nanos / Long.parseLong(jvm.child().output().replaceFirst("(?s).*=(\\d+).*", "$1"));
        }
    }

    @Override
    public String name() {
        return "locks";
    }

    @Override
    public String title() {
        return "The cost of a wait for a lock";
    }

    /** Adds the rounds of one launch of each JVM, since a launch has its own luck with the layout of memory. */
    private static void measure(RunLength length, List<Profiler> profilers, Map<Work, List<Rounds<Double>>> results)
            throws Exception {
        Map<Profiler, Server> servers = new EnumMap<>(Profiler.class);
        int cpu = Jvm.nextCpu();
        try {
            for (Profiler profiler : profilers) servers.put(profiler, new Server(profiler, cpu));
            for (Work work : WORKS) {
                Rounds.Measurement<Double> burst = profiler -> servers.get(profiler).nanosPerWait(work);
                new Rounds<>(length.count(3), profilers, burst); // For the compilers.
                results.computeIfAbsent(work, key -> new ArrayList<>())
                        .add(new Rounds<>(length.count(20), profilers, burst));
            }
        } finally {
            servers.values().forEach(server -> server.jvm.close());
        }
    }

    /** One end of the median's 95% confidence interval, by ranks; `side` is -1 or 1. */
    private static double limit(Rounds.Series series, int side) {
        return series.quantile(0.5 + side * Math.min(0.5, 0.98 / Math.sqrt(series.values().size())));
    }

    private static String format(Rounds.Series series) {
        return Table.format("%.0f (%.0f to %.0f)", series.median(), limit(series, -1), limit(series, 1));
    }

    private static String judge(Rounds.Series difference) {
        return limit(difference, -1) <= 0 && limit(difference, 1) >= 0 ? "as high"
                : Table.verdict(difference.median() < 0);
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Profiler> profilers = Profiler.availableOf(Profiler.NONE, Profiler.SAMPLER, Profiler.ASYNC_PROFILER);
        Map<Work, List<Rounds<Double>>> results = new LinkedHashMap<>();
        for (int launch = 0; launch < length.count(4); launch++) measure(length, profilers, results);
        try (Table table = new Table("Nanoseconds of the process's CPU time for each wait on " + Jdk.usual() + ", and"
                + " what lock=1ms adds to that. Medians of the rounds, with their 95% confidence intervals in brackets."
                + " sampler must add less than async-profiler.",
                "the wait is for", "no agent", "sampler", "async-profiler", "difference", "target")) {
            results.forEach((work, launches) -> {
                Function<Profiler, Rounds.Series> cost = profiler -> new Rounds.Series(
                        launches.stream().flatMap(rounds -> rounds.of(profiler).stream()).toList());
                Rounds.Series without = cost.apply(Profiler.NONE);
                Rounds.Series ours = cost.apply(Profiler.SAMPLER);
                Rounds.Series peer = Profiler.ASYNC_PROFILER.isAvailable() ? cost.apply(Profiler.ASYNC_PROFILER) : null;
                table.row(work.title(), Table.format("%.0f", without.median()), format(ours.minus(without)),
                        peer == null ? Table.NONE : format(peer.minus(without)),
                        peer == null ? Table.NONE : format(ours.minus(peer)),
                        peer == null ? Table.NONE : judge(ours.minus(peer)));
            });
        }
    }
}
