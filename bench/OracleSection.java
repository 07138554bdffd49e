package bench;

import static bench.Table.format;

import harness.Bytecode;
import harness.Child;
import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.OracleCase;
import harness.OracleCase.Load;
import harness.OracleCase.Tier;
import harness.OracleCheck;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.Samples;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/** Generated programs, whose call trees and shares are known. */
final class OracleSection implements Section {
    private static final int DENSE_MICROS = 250;
    private static final int DEFAULT_MICROS = 10_000;
    private static final String UNSEEN = "[incomplete: unseen]";
    /** async-profiler runs one seed in this many. */
    private static final int PEER_STRIDE = 3;

    /** A row of the table: how many programs each JDK runs, and for how much CPU time each is measured. */
    private record Setting(String title, boolean isAttached, Load load, int micros, int seeds, double seconds) { }

    private static final List<Setting> SETTINGS = List.of(
            new Setting("start, quiet", false, Load.QUIET, DENSE_MICROS, 8, 1.5),
            new Setting("attach, quiet", true, Load.QUIET, DENSE_MICROS, 2, 1.5),
            new Setting("start, overloaded", false, Load.OVERLOADED, DEFAULT_MICROS, 1, 2.5),
            new Setting("start, overloaded, no perf", false, Load.OVERLOADED_WITHOUT_PERF, DEFAULT_MICROS, 1, 2.5),
            new Setting("attach, overloaded", true, Load.OVERLOADED, 1000, 1, 1));

    private record Result(Profiler profiler, int samples, double nanos, int impossible, double incompleteNanos,
            double unseenNanos, double shareError, double withoutPosition) { }

    @Override
    public String name() {
        return "oracle";
    }

    @Override
    public String title() {
        return "Generated programs against their true call trees";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Table table = new Table("Each program has a seed of its own, and the JDKs, tiers and collectors take "
                + "turns. Overloaded means one CPU for the JVM and four busy loops. async-profiler runs every third "
                + "program, and only the program's own frames are checked in its stacks. Target: no impossible stack, "
                + "at most 0.01% of the time incomplete, and each share within 2 points beyond chance.",
                "loaded, CPU", "interval", "profiler", "programs", "samples", "impossible stacks", "incomplete",
                "of it, `unseen`", "worst share, points beyond chance", "marked `or inlined`", "target")) {
            int seed = 0;
            for (Setting setting : SETTINGS) {
                List<Callable<Result>> jobs = new ArrayList<>();
                for (int turn = 0; turn < length.count(setting.seeds); turn++) {
                    for (Jdk jdk : Jdk.all()) addJobs(jobs, setting, choose(setting, ++seed, jdk, turn), length);
                }
                Map<Profiler, List<Result>> results = new LinkedHashMap<>();
                TwoAtATime.run(jobs, result ->
                        results.computeIfAbsent(result.profiler, key -> new ArrayList<>()).add(result));
                results.forEach((profiler, each) -> addRow(table, setting, profiler, each));
            }
        }
    }

    /** Half of the programs run with the usual compilers. */
    private static OracleCase choose(Setting setting, int seed, Jdk jdk, int turn) throws Exception {
        List<Collector> collectors = Collector.of(jdk);
        Tier tier = turn % 2 == 0 ? Tier.TIERED : List.of(Tier.C2, Tier.C1, Tier.INTERPRETER).get(turn / 2 % 3);
        Collector collector = collectors.get((turn + jdk.version()) % collectors.size());
        return new OracleCase(seed, jdk, collector, tier, setting.isAttached, setting.load);
    }

    private static void addJobs(List<Callable<Result>> jobs, Setting setting, OracleCase what, RunLength length) {
        double seconds = length.seconds(setting.seconds);
        jobs.add(() -> measure(Profiler.SAMPLER, what, setting.micros, seconds));
        if (what.seed() % PEER_STRIDE == 0 && Profiler.ASYNC_PROFILER.isAvailable()) {
            jobs.add(() -> measure(Profiler.ASYNC_PROFILER, what, setting.micros, seconds));
        }
    }

    private static Result measure(Profiler profiler, OracleCase what, int micros, double seconds) throws Exception {
        boolean ours = profiler == Profiler.SAMPLER;
        Outcome outcome = what.run(ours ? OracleCase.sampler("interval=" + micros + "us") : peer(micros), seconds);
        Run run = new Run(outcome, Recording.read(outcome.folder().resolve(Jvm.FILE), micros * 1000L));
        OracleCheck check = new OracleCheck(what.program(), run, ours);
        OracleCheck.Share worst = check.shares().get(0);
        int impossible = check.impossible().count();
        if (ours) {
            Bytecode bytecode = Bytecode.of(what.jdk(), run.work(), what.program().folder());
            Samples others = run.work().where(sample -> bytecode.impossibleCall(sample.stack()).isPresent());
            impossible += others.count();
            if (check.impossible().count() > 0) System.err.println(what + ": impossible" + check.describeImpossible());
            if (others.count() > 0) System.err.println(what + ": not in the bytecode: " + others);
            if (check.incomplete().count() > 0) System.err.println(what + ": incomplete: " + check.incomplete());
            if (worst.errorBeyondChance() > 0) System.err.println(what + ": " + worst);
        }
        return new Result(profiler, run.work().count(), run.work().nanos(), impossible, check.incomplete().nanos(),
                check.incomplete().holding(UNSEEN).nanos(), worst.errorBeyondChance(), check.shareWithoutPosition());
    }

    private static OracleCase.Loader peer(int micros) {
        return new OracleCase.Loader() {
            @Override
            public void atStart(Jvm jvm) throws Exception {
                Profiler.ASYNC_PROFILER.addTo(jvm, micros);
            }

            @Override
            public void attach(long pid, Path file) throws Exception {
                Child.run(Project.asyncProfiler().orElseThrow().resolve("bin/asprof"), "start", "-e", "cpu",
                        "-i", micros + "us", "-f", file, pid).succeeded();
            }
        };
    }

    private static void addRow(Table table, Setting setting, Profiler profiler, List<Result> results) {
        double impossible = sum(results, Result::impossible);
        double incomplete = sum(results, Result::incompleteNanos) / sum(results, Result::nanos);
        double unseen = sum(results, Result::unseenNanos) / sum(results, Result::nanos);
        double worst = results.stream().mapToDouble(Result::shareError).max().orElseThrow();
        boolean ours = profiler == Profiler.SAMPLER;
        table.row(setting.title, setting.micros % 1000 == 0 ? setting.micros / 1000 + "ms" : setting.micros + "us",
                profiler, results.size(), format("%,.0f", sum(results, Result::samples)), format("%,.0f", impossible),
                format("%.3f%%", 100 * incomplete), ours ? format("%.3f%%", 100 * unseen) : Table.NONE,
                format("%.1f", 100 * worst),
                ours ? format("%.1f%%", 100 * sum(results, Result::withoutPosition) / results.size()) : Table.NONE,
                ours ? Table.verdict(impossible == 0 && incomplete <= 0.0001 && worst <= 0.02) : Table.NONE);
    }

    private static double sum(List<Result> results, ToDoubleFunction<Result> figure) {
        return results.stream().mapToDouble(figure).sum();
    }
}
