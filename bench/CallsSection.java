package bench;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Workload;
import java.util.List;

/** What exact counts cost. */
final class CallsSection implements Section {
    private static final double MOST_NANOS = 3;

    @Override
    public String name() {
        return "calls";
    }

    @Override
    public String title() {
        return "Counting calls";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Table table = new Table("Nanoseconds that a count adds in compiled code: the median of 41 rounds, each"
                + " against the same code uncounted. The peers also time each call, and count no loops.", "JDK",
                "an entry", "a back-edge", "JDK's method timing", "async-profiler's tracing", "at most", "target")) {
            for (Jdk jdk : Jdk.all()) {
                Outcome ours = tiny(jdk, 5_000_000).sampled("calls=Tiny.step+Tiny.loop").run().succeeded();
                Jvm timed = tiny(jdk, 300_000).flags("-XX:StartFlightRecording:method-timing=Tiny::step");
                table.row(jdk.version(), nanos(ours, "entry"), nanos(ours, "pass"),
                        jdk.version() < 25 ? Table.NONE : nanos(timed.run().succeeded(), "entry"),
                        !Profiler.ASYNC_PROFILER.isAvailable() ? Table.NONE
                                : nanos(Profiler.withAsyncProfiler(tiny(jdk, 300_000), "trace=Tiny.step:1s").run()
                                        .succeeded(), "entry"),
                        Table.format("%.0f", MOST_NANOS),
                        Table.verdict(Math.max(ours.number("entry"), ours.number("pass")) <= 1e3 * MOST_NANOS));
            }
        }
        if (Workload.H2.runsOn(Jdk.usual())) compareH2(length);
    }

    private static Jvm tiny(Jdk jdk, int count) {
        return new Jvm(jdk, "Tiny", count).flags("-XX:CompileCommand=dontinline,Tiny::*");
    }

    private static String nanos(Outcome outcome, String name) {
        return Table.format("%.1f", outcome.number(name) / 1e3);
    }

    private static void compareH2(RunLength length) throws Exception {
        Rounds<Outcome> rounds = new Rounds<>(length.count(3), List.of(Profiler.NONE, Profiler.SAMPLER), profiler -> {
            Jvm jvm = Workload.H2.on(Jdk.usual(), length.seconds(12));
            return (profiler == Profiler.NONE ? jvm : jvm.sampled("calls=org.h2.*")).run().succeeded();
        });
        Rounds.Series plain = rounds.series(Profiler.NONE, outcome -> outcome.number("steps"));
        Rounds.Series counted = rounds.series(Profiler.SAMPLER, outcome -> outcome.number("steps"));
        try (Table table = new Table("Steps of H2 on " + Jdk.usual() + " in its first 12 s of CPU time. Medians, with"
                + " quartiles in brackets.", "no agent", "calls=org.h2.*", "share kept", "at least", "target")) {
            table.row(plain.format("%.0f"), counted.format("%.0f"), counted.over(plain).format("%.2f"), "0.50",
                    Table.verdict(counted.over(plain).median() >= 0.5));
        }
    }
}
