package bench;

import static bench.Table.format;

import harness.Jdk;
import harness.Jvm;
import harness.Nobody;
import harness.Run;
import harness.Samples;
import harness.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Recorded shares and totals against the program's own CPU clock. */
final class SharesSection implements Section {
    private static final int SAMPLES = 5000;

    private record Case(Profiler profiler, Jdk jdk, Workload workload, int millis, boolean root) { }

    @Override
    public String name() {
        return "shares";
    }

    @Override
    public String title() {
        return "Shares of CPU time";
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Callable<Object[]>> jobs = new ArrayList<>();
        for (int millis : List.of(1, 10)) {
            for (Jdk jdk : millis == 1 ? Jdk.all() : List.of(Jdk.usual())) {
                for (Workload workload : Workload.WITH_KNOWN_SHARES) {
                    for (boolean root : Nobody.weAreRoot() ? List.of(true, false) : List.of(false)) {
                        jobs.add(() -> measure(new Case(Profiler.SAMPLER, jdk, workload, millis, root), length));
                    }
                }
            }
        }
        try (Table table = new Table("Target: over 5,000 samples or more, each share within 2 points of what the "
                + "program measured, coverage of 97 to 103%, and the round trip in its true order. async-profiler "
                + "has its defaults; it shows the C frames of a round trip only with `features=mixed`.",
                "profiler", "JDK", "workload", "interval", "user", "samples", "worst share, points off", "coverage",
                "round trip in order", "target")) {
            TwoAtATime.run(jobs, table::row);
            // One at a time: the JDK's recorder samples by the wall clock, so a parallel run would skew it.
            for (Workload workload : Workload.WITH_KNOWN_SHARES) {
                for (Profiler peer : Profiler.peers()) {
                    table.row(measure(new Case(peer, Jdk.usual(), workload, 1, Nobody.weAreRoot()), length));
                }
            }
        }
    }

    private static Object[] measure(Case what, RunLength length) throws Exception {
        boolean ours = what.profiler == Profiler.SAMPLER;
        int wanted = length.count(SAMPLES);
        // perf takes no samples in the kernel, and the POSIX timer that covers kernel time takes fewer.
        double margin = ours && what.workload == Workload.KERNEL && what.millis == 1 ? 1.8 : 1.06;
        double seconds = margin * wanted * what.millis / 1000;
        Run run = record(what, seconds);
        if (ours && run.work().count() < wanted && run.work().count() > wanted / 20) {
            run = record(what, 1.06 * seconds * wanted / run.work().count());
        }

        double worst = what.workload.shares(run).stream().mapToDouble(Workload.Share::error).max().orElseThrow();
        boolean split = what.workload == Workload.SPLIT;
        boolean ordered = !split || showsRoundTrip(run.work());
        boolean met = run.work().count() >= wanted && worst <= 0.02 && Math.abs(run.coverage() - 1) <= 0.03 && ordered;
        return new Object[] {what.profiler, what.jdk.version(), what.workload, what.millis + "ms",
            what.root ? "root" : "not root", run.work().count(), format("%.2f", 100 * worst),
            format("%.1f%%", 100 * run.coverage()), !split ? Table.NONE : ordered ? "yes" : "no",
            ours ? Table.verdict(met) : Table.NONE};
    }

    private static Run record(Case what, double seconds) throws Exception {
        Jvm jvm = what.workload.on(what.jdk, seconds);
        return what.profiler.record(what.root ? jvm : jvm.unprivileged(), what.millis * 1000);
    }

    private static boolean showsRoundTrip(Samples work) {
        Samples trips = work.holding("Split.calledBack").endingIn("burn_inner");
        return trips.count() > 0 && trips.list().stream().allMatch(sample ->
                sample.stack().holdsInOrder("Split.roundTrip", "call_back", "Split.calledBack", "burn_inner"));
    }
}
