package bench;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.RunningJvm;
import java.util.ArrayList;
import java.util.List;

/** What tags and counters cost the application, and how fast the tool reads counters. */
final class ApiSection implements Section {
    private static final double MOST_TAG_NANOS = 20;
    /** Asking for the thread's allocated bytes allocates some itself. */
    private static final long NOISE_BYTES = 1000;

    @Override
    public String name() {
        return "api";
    }

    @Override
    public String title() {
        return "Tags and counters";
    }

    @Override
    public void run(RunLength length) throws Exception {
        int cores = Runtime.getRuntime().availableProcessors();
        try (Table table = new Table("Nanoseconds of CPU time while recording, less those of an empty call: the median"
                + " of 60 rounds of a million, in turns. A tag may take 20 and allocate nothing. Counter.add may take"
                + " 1.5 times as long as LongAdder.add on one thread, and as long on all " + cores + " cores.",
                "JDK", "tag, in and out", "span", "bytes a million tags", "Counter.add", "LongAdder.add", "ratio",
                "ratio on all cores", "target")) {
            for (Jdk jdk : Jdk.all()) {
                Outcome one = costs(jdk, 1);
                Outcome all = costs(jdk, cores);
                long bytes = one.number("TAGGED_bytes") - one.number("EMPTY_bytes");
                table.row(jdk.version(), Table.format("%.1f", nanos(one, "TAGGED")),
                        Table.format("%.1f", nanos(one, "SPANNED")), bytes,
                        Table.format("%.1f", nanos(one, "COUNTED")), Table.format("%.1f", nanos(one, "ADDED")),
                        Table.format("%.2f", ratio(one)), Table.format("%.2f", ratio(all)),
                        Table.verdict(nanos(one, "TAGGED") <= MOST_TAG_NANOS && bytes < NOISE_BYTES
                                && ratio(one) <= 1.5 && ratio(all) <= 1));
            }
        }
        compareWithJstat(length);
    }

    private static Outcome costs(Jdk jdk, int threads) throws Exception {
        return new Jvm(jdk, "Costs", threads).withApi().flags("-XX:CompileCommand=dontinline,Costs$Step*::step")
                .sampled("").run().succeeded();
    }

    private static double nanos(Outcome outcome, String step) {
        return (outcome.number(step) - outcome.number("EMPTY")) / 1e3;
    }

    private static double ratio(Outcome outcome) {
        return nanos(outcome, "COUNTED") / nanos(outcome, "ADDED");
    }

    private static void compareWithJstat(RunLength length) throws Exception {
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Metrics").withApi().sharingCounters())) {
            for (int round = 0; round < length.count(21); round++) {
                ours.add(jvm.tool("counters").nanos() / 1e6);
                theirs.add(Child.run(Jdk.usual().program("jstat"), "-J-Djstat.showUnsupported=true", "-snap",
                        jvm.child().pid()).succeeded().nanos() / 1e6);
            }
            jvm.child().finish();
        }
        Rounds.Series speed = new Rounds.Series(theirs).over(new Rounds.Series(ours));
        try (Table table = new Table("Milliseconds to print all counters of a JVM on " + Jdk.usual()
                + ", the process's start included. Medians, with quartiles in brackets.", "sampler counters",
                        "jstat -snap",
                "times as fast", "at least", "target")) {
            table.row(new Rounds.Series(ours).format("%.1f"), new Rounds.Series(theirs).format("%.0f"),
                    speed.format("%.0f"), 20, Table.verdict(speed.median() >= 20));
        }
    }
}
