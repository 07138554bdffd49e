package bench;

import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.PauseLog;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import java.util.ArrayList;
import java.util.List;

/** Whether the sums of `pauses` are those of the JVM's logs, and what the option costs. */
final class SafepointsSection implements Section {
    private static final double MOST_ERROR = 0.05;

    @Override
    public String name() {
        return "safepoints";
    }

    @Override
    public String title() {
        return "Safepoints and stalls";
    }

    @Override
    public void run(RunLength length) throws Exception {
        Jdk jdk = Jdk.usual();
        try (Table table = new Table("Recorded sums over those in the log, on " + jdk + ".", "collector", "stopped",
                "time to safepoint", "GC pauses", "stalls", "target")) {
            for (Collector collector : Collector.of(jdk)) compareSums(table, jdk, collector);
        }
        try (Table table = new Table("The process's CPU time for each step, in microseconds. Medians of the rounds,"
                + " with quartiles in brackets.", "step", "pauses=off", "added by pauses", "ratio")) {
            compareCost(table, "A safepoint", "safepoint", length);
            compareCost(table, "An Object.wait", "wait", length);
        }
    }

    private static double sum(Recording recording, String type) {
        return recording.events(type).stream().mapToLong(event -> event.getDuration().toNanos()).sum();
    }

    private static double paced(Recording recording) {
        return recording.events("sampler.ShenandoahAllocationStall").stream()
                .filter(event -> event.getBoolean("pacing")).mapToLong(event -> event.getLong("weight")).sum();
    }

    private static void compareSums(Table table, Jdk jdk, Collector collector) throws Exception {
        Run run = collector.in(PauseLog.addTo(new Jvm(jdk, "Pausing", "churn", "churn", "churn", "gc"), jdk))
                .flags("-Xmx64m").sampled("pauses").record();
        PauseLog log = PauseLog.read(jdk, run.outcome().folder());
        double reaching = sum(run.recording(), "jdk.SafepointBegin");
        List<Double> ratios = List.of((reaching + sum(run.recording(), "jdk.ExecuteVMOperation")) / log.stopped(),
                reaching / log.reaching(), sum(run.recording(), "jdk.GCPhasePause") / log.collectorPauses(),
                collector == Collector.SHENANDOAH ? paced(run.recording()) / log.paced()
                        : sum(run.recording(), "jdk.ZAllocationStall") / log.stalled());
        List<Object> cells = new ArrayList<>(List.of(Table.title(collector)));
        for (double ratio : ratios) cells.add(Double.isFinite(ratio) ? Table.format("%.3f", ratio) : Table.NONE);
        cells.add(Table.verdict(ratios.stream().filter(Double::isFinite).allMatch(r -> Math.abs(r - 1) <= MOST_ERROR)));
        table.row(cells.toArray());
    }

    private static void compareCost(Table table, String name, String step, RunLength length) throws Exception {
        List<Double> without = new ArrayList<>();
        List<Double> with = new ArrayList<>();
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "PauseCosts", step).sampled("quiet"))) {
            measure(jvm, true, 0);
            for (int round = 0, reading = 1; round < length.count(21); round++) {
                for (boolean isOn : List.of(round % 2 == 0, round % 2 != 0)) {
                    (isOn ? with : without).add(measure(jvm, isOn, reading++));
                }
            }
        }
        Rounds.Series off = new Rounds.Series(without);
        Rounds.Series on = new Rounds.Series(with);
        table.row(name, off.format("%.1f"), on.minus(off).format("%.2f"), on.over(off).format("%.3f"));
    }

    private static double measure(RunningJvm jvm, boolean isOn, int reading) throws Exception {
        String label = "round " + reading + ": ";
        jvm.tool("set", isOn ? "pauses=on" : "pauses=off");
        jvm.child().send("");
        jvm.child().awaitOutput(label);
        return Double.parseDouble(jvm.child().output().split(label)[1].strip());
    }
}
