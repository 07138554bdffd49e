package bench;

import static harness.Installation.BUILT;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Workload;
import java.util.ArrayList;
import java.util.List;

/** What the allocations and locks that a plain `sampler record` takes add to its cost. */
final class DefaultsSection implements Section {
    private static final double MOST_RATIO = 1.02;
    private static final double SETTLING_SECONDS = 0.3;

    private int readings;

    /** The process's CPU time for each step of work, and the percentage of it that Health gives to those events. */
    private record Cost(double nanos, double recording) { }

    @Override
    public String name() {
        return "defaults";
    }

    @Override
    public String title() {
        return "Allocations and locks by default";
    }

    @Override
    public void run(RunLength length) throws Exception {
        if (!Workload.H2.runsOn(Jdk.usual())) return;
        try (Table table = new Table("The process's CPU time for each step of work under a plain `sampler record`, over"
                + " that with alloc=off,lock=off,pauses=off, on " + Jdk.usual() + "."
                + " The two take turns of 2 s in one JVM. Then"
                + " the share of the CPU time that went into recording those events, by sampler.Health. Medians of the"
                + " rounds, with quartiles in brackets.", "program", "CPU time", "recording, %", "at most", "target")) {
            compare(table, "H2", metered("H2").jar(Project.JARS.resolve("h2.jar")), length);
            compare(table, "Jetty", metered("Jetty"), length);
            compare(table, "Nothing but allocation", metered("Churn"), length);
            compare(table, "The same, of 8 kB arrays", metered("Churn").flags("-Dlongs=1024"), length);
        }
    }

    private static Jvm metered(String workload) {
        return Program.withJetty(new Jvm(Jdk.usual(), "Metered", workload))
                .flags("-XX:+UseG1GC", "-Xms512m", "-Xmx512m");
    }

    private void compare(Table table, String name, Jvm launch, RunLength length) throws Exception {
        List<Double> ratios = new ArrayList<>();
        List<Double> shares = new ArrayList<>();
        try (RunningJvm jvm = new RunningJvm(launch)) {
            measure(jvm, true, length.seconds(15)); // Lets the compiler finish.
            for (int round = 0; round < length.count(17); round++) {
                boolean isWithFirst = round % 2 == 0;
                Cost first = measure(jvm, isWithFirst, length.seconds(2));
                Cost second = measure(jvm, !isWithFirst, length.seconds(2));
                ratios.add(isWithFirst ? first.nanos / second.nanos : second.nanos / first.nanos);
                shares.add((isWithFirst ? first : second).recording);
            }
            jvm.child().finish().succeeded();
        }
        Rounds.Series ratio = new Rounds.Series(ratios);
        table.row(name, ratio.format("%.3f"), new Rounds.Series(shares).format("%.2f"), MOST_RATIO,
                Table.verdict(ratio.median() <= MOST_RATIO));
    }

    private Cost measure(RunningJvm jvm, boolean hasDefaults, double seconds) throws Exception {
        List<Object> words = new ArrayList<>(List.of("record", jvm.child().pid(), "-o", Jvm.FILE));
        if (!hasDefaults) words.add("alloc=off,lock=off,pauses=off");
        try (Child record = BUILT.start(words.toArray())) {
            record.await("sampling", () -> record.errors().contains("sampler: sampling"));
            Outcome before = readAfter(jvm.child(), SETTLING_SECONDS);
            Outcome after = readAfter(jvm.child(), seconds);
            Recording recording = Run.of(record.terminate().succeeded()).recording();
            return new Cost((double) (after.number("cpu_ns") - before.number("cpu_ns"))
                    / (after.number("steps") - before.number("steps")),
                    100.0 * recording.health("probeTime|throttleTime") / recording.health("processTime"));
        }
    }

    private Outcome readAfter(Child program, double seconds) throws Exception {
        Thread.sleep((long) (seconds * 1000));
        String mark = "reading " + ++readings + ".";
        program.send(mark);
        program.awaitOutput(mark);
        return new Outcome(List.of(), null, 0, 0, program.output(), "", 0);
    }
}
