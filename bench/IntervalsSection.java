package bench;

import static bench.Table.format;

import harness.Intervals;
import harness.Jdk;
import harness.Run;
import harness.SamplingError;
import harness.Workload;
import java.util.List;
import java.util.concurrent.Callable;

/** Different intervals for Java and native time. */
final class IntervalsSection implements Section {
    @Override
    public String name() {
        return "intervals";
    }

    @Override
    public String title() {
        return "Separate Java and native intervals";
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Callable<Object[]>> jobs = Intervals.UNEQUAL.stream()
                .<Callable<Object[]>>map(intervals -> () -> measure(intervals, length)).toList();
        try (Table table = new Table("Split on " + Jdk.usual() + ". Target: event counts and shares within four "
                + "standard deviations of what the program's own clock predicts.", "options", "Java events (expected)",
                "native events (expected)", "worst share, points off", "coverage", "target")) {
            TwoAtATime.run(jobs, table::row);
        }
    }

    private static Object[] measure(Intervals intervals, RunLength length) throws Exception {
        boolean both = intervals.bothOn();
        Run run = Workload.SPLIT.on(Jdk.usual(), length.seconds(both ? 20 : 5)).sampled(intervals.toString()).record();
        List<Intervals.Part> parts = intervals.parts(run);
        List<Workload.Share> shares = Workload.SPLIT.shares(run);

        double samples = run.work().effectiveCount();
        boolean met = parts.stream().allMatch(Intervals.Part::matches) && (!both
                || shares.stream()
                .allMatch(share -> share.error() <= SamplingError.ofShare(share.measured(), samples)));
        double worst = shares.stream().mapToDouble(Workload.Share::error).max().orElseThrow();
        double coverage = (double) run.work().nanos() / parts.stream().mapToLong(Intervals.Part::expectedNanos).sum();
        return new Object[] {"`" + intervals + "`", counts(parts.get(0)), counts(parts.get(1)),
            both ? format("%.2f", 100 * worst) : Table.NONE, format("%.1f%%", 100 * coverage), Table.verdict(met)};
    }

    private static String counts(Intervals.Part part) {
        return format("%d (%.0f)", part.samples().count(), part.expectedCount());
    }
}
