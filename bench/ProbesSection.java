package bench;

import harness.CollectorSetup;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Run;
import harness.Tool;
import harness.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.function.Function;

/** How right the options alloc, live and lock are, and what they cost. */
final class ProbesSection implements Section {
    @Override
    public String name() {
        return "probes";
    }

    @Override
    public String title() {
        return "Allocations and locks";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Table table = new Table("What was recorded over the truth: bytes by the size of a site's objects at"
                + " alloc=512k, with at least 2,000 samples a site, and time waited at lock=1ms. Each must be"
                + " within 10%.",
                "JDK", "32 B", "1 kB", "32 kB", "3 MB", "monitor", "ReentrantLock", "read lock", "target")) {
            for (Jdk jdk : Jdk.all()) judge(table, jdk, length);
        }
        floodWithEvents(length);
        compareHeaps(length);
        if (Workload.H2.runsOn(Jdk.usual()) && Profiler.ASYNC_PROFILER.isAvailable()) compareCosts(length);
    }

    private static void judge(Table table, Jdk jdk, RunLength length) throws Exception {
        List<Double> ratios = new ArrayList<>();
        if (jdk.version() >= 11) {
            Run run = new Jvm(jdk, "Allocating").withApi().flags("-Xmx400m", "-Drounds=" + length.count(2000))
                    .sampled("alloc=512k").record();
            Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "alloc");
            for (String site : List.of("small", "leak", "medium", "huge")) {
                ratios.add((double) Tool.total(stacks, "Allocating." + site + ";") / run.number(site));
            }
        }
        Run run = new Jvm(jdk, "Contending").withApi().sampled("lock=1ms").record();
        Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "lock", "--unit", "ns", "--thread", "main");
        for (String site : List.of("monitor", "reentrant", "reading")) {
            ratios.add((double) Tool.total(stacks, "Contending." + site + ";") / run.number(site));
        }
        List<Object> cells = new ArrayList<>(ratios.stream().map(ratio -> Table.format("%.3f", ratio)).toList());
        while (cells.size() < 7) cells.add(0, Table.NONE);
        cells.add(0, jdk.version());
        cells.add(Table.verdict(ratios.stream().allMatch(ratio -> Math.abs(ratio - 1) <= 0.1)));
        table.row(cells.toArray());
    }

    private static void floodWithEvents(RunLength length) throws Exception {
        try (Table table = new Table("Events as fast as a program can make them on " + Jdk.usual() + ", half of them"
                + " under 1,500 frames: the threads' CPU time for each step, over that with no agent. The share of it"
                + " that went into recording events must be under a fifth.",
                "events", "mode", "CPU time", "recording", "target")) {
            flood(table, length, "allocations", "alloc=512k");
            flood(table, length, "allocations", "alloc=1kb,live");
            flood(table, length, "short-threads", "alloc=8k");
            flood(table, length, "monitors", "lock=1us");
            flood(table, length, "parks", "lock=1us");
            flood(table, length, "scopes", "slow=1ms");
        }
    }

    private static void flood(Table table, RunLength length, String kind, String mode) throws Exception {
        List<Double> shares = new ArrayList<>();
        Rounds<Outcome> rounds = new Rounds<>(length.count(5), List.of(Profiler.NONE, Profiler.SAMPLER), profiler -> {
            Jvm jvm = new Jvm(Jdk.usual(), "EventFlood", length.seconds(1.5), kind).withApi();
            if (profiler == Profiler.NONE) return jvm.run().succeeded();
            Run run = jvm.sampled("interval=off," + mode).record();
            shares.add((double) run.recording().health("probeTime") / run.number("cpu_ns"));
            return run.outcome();
        });
        Function<Profiler, Rounds.Series> cost = profiler -> rounds.series(profiler,
                outcome -> (double) outcome.number("cpu_ns") / outcome.number("steps"));
        double most = Collections.max(shares);
        table.row(kind, mode, cost.apply(Profiler.SAMPLER).over(cost.apply(Profiler.NONE)).format("%.2f"),
                Table.format("%.1f%%", 100 * most), Table.verdict(most < 0.2));
    }

    private static void compareHeaps(RunLength length) throws Exception {
        List<Jdk> jdks = Jdk.all().stream().filter(jdk -> jdk.version() >= 11).toList();
        try (Table table = new Table("The heap in use after collections with alloc=128k,live, over that with no agent,"
                + " by the kind of garbage; it must be at most 1.1. Last, the bytes shown of a slow leak beside that"
                + " garbage, over the truth.",
                "collector", "rings of nodes", "linked queue", "3 MB buffers", "promoted", "leak", "target")) {
            for (Jdk jdk : jdks) {
                for (CollectorSetup setup : CollectorSetup.of(jdk)) compareHeap(table, length, setup);
            }
        }
    }

    private static void compareHeap(Table table, RunLength length, CollectorSetup setup) throws Exception {
        List<Object> cells = new ArrayList<>(List.of(setup));
        boolean isMet = true;
        double shown = 0;
        double leaked = 0;
        for (String kind : List.of("rings", "queue", "buffers", "cache")) {
            long without = setup.garbageAndLeak(length.count(12), kind).run().succeeded().number("heap");
            Run run = setup.garbageAndLeak(length.count(12), kind).sampled("interval=off,alloc=128k,live").record();
            cells.add(Table.format("%.2f", (double) run.number("heap") / without));
            isMet &= run.number("heap") <= 1.1 * without;
            shown += Tool.total(Tool.collapse(run.file(), "--view", "live"), "GarbageAndLeak.leak;");
            leaked += run.number("leak");
        }
        cells.add(Table.format("%.2f", shown / leaked));
        cells.add(Table.verdict(isMet));
        table.row(cells.toArray());
    }

    private static void compareCosts(RunLength length) throws Exception {
        try (Table table = new Table("Cost on " + Jdk.usual()
                + ", with nothing else recorded: the CPU time of the whole"
                + " process for each step of the work. A verdict of \"as high\" means that the quartiles of"
                + " the ratio lie on both sides of 1.", "work", "mode", "microseconds, no agent", "sampler",
                        "async-profiler",
                "sampler / async-profiler", "target")) {
            Function<Double, Jvm> h2 = seconds -> Workload.H2.on(Jdk.usual(), seconds);
            compare(table, length, "H2", h2, 5, "alloc=512k");
            compare(table, length, "H2", h2, 5, "lock=1ms");
            compare(table, length, "allocating, 40 frames deep", seconds -> new Jvm(Jdk.usual(), "Churn", seconds)
                    .onCpuClock(), 1.5, "alloc=512k");
        }
    }

    private static void compare(Table table, RunLength length, String work, Function<Double, Jvm> program,
            double seconds,
            String mode) throws Exception {
        Rounds<Outcome> rounds = new Rounds<>(length.count(5),
                List.of(Profiler.NONE, Profiler.SAMPLER, Profiler.ASYNC_PROFILER), profiler -> {
            Jvm jvm = program.apply(length.seconds(seconds)).through("/usr/bin/time", "-f", "%U %S", "-o", "time.txt");
            if (profiler == Profiler.SAMPLER) jvm.sampled("interval=off," + mode);
            if (profiler == Profiler.ASYNC_PROFILER) Profiler.withAsyncProfiler(jvm, mode);
            return jvm.run().succeeded();
        });
        Function<Profiler, Rounds.Series> cost = profiler -> rounds.series(profiler, ProbesSection::microsPerStep);
        Rounds.Series ratio = cost.apply(Profiler.SAMPLER).over(cost.apply(Profiler.ASYNC_PROFILER));
        table.row(work, mode, cost.apply(Profiler.NONE).format("%.0f"), cost.apply(Profiler.SAMPLER).format("%.0f"),
                cost.apply(Profiler.ASYNC_PROFILER).format("%.0f"), ratio.format("%.2f"),
                ratio.quantile(0.25) <= 1 && ratio.quantile(0.75) >= 1 ? "as high"
                        : Table.verdict(ratio.median() <= 1));
    }

    private static double microsPerStep(Outcome outcome) {
        try (Scanner times = new Scanner(outcome.folder().resolve("time.txt"))) {
            return 1e6 * (Double.parseDouble(times.next())
                    + Double.parseDouble(times.next())) / outcome.number("steps");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
