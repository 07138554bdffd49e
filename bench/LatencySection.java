package bench;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import java.util.List;

/** What timing a call costs. */
final class LatencySection implements Section {
    @Override
    public String name() {
        return "latency";
    }

    @Override
    public String title() {
        return "Timing calls";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Table table = new Table("Nanoseconds of CPU time that timing adds to a call in compiled code, while one"
                + " thread or two call the method. Medians, with quartiles in brackets. async-profiler has a threshold"
                + " that no call reaches, so it records nothing.", "JDK", "threads", "latency",
                "async-profiler's trace", "ratio", "at most", "target")) {
            for (Jdk jdk : Jdk.all()) {
                for (int threads = 1; threads <= 2; threads++) compare(table, length, jdk, threads);
            }
        }
    }

    private static void compare(Table table, RunLength length, Jdk jdk, int threads) throws Exception {
        boolean hasPeer = Profiler.ASYNC_PROFILER.isAvailable();
        Rounds<Outcome> rounds = new Rounds<>(length.count(3),
                hasPeer ? List.of(Profiler.SAMPLER, Profiler.ASYNC_PROFILER) : List.of(Profiler.SAMPLER), profiler -> {
                    Jvm jvm = new Jvm(jdk, "TinyOnThreads", threads).flags("-XX:CompileCommand=dontinline,Tiny::*");
                    return (profiler == Profiler.SAMPLER ? jvm.sampled("latency=Tiny.step,slow=1s")
                            : Profiler.withAsyncProfiler(jvm, "trace=Tiny.step:1s")).run().succeeded();
                });
        Rounds.Series ours = rounds.series(Profiler.SAMPLER, outcome -> outcome.number("call") / 1e3);
        if (!hasPeer) {
            table.row(jdk.version(), threads, ours.format("%.1f"), Table.NONE, Table.NONE, "1", Table.NONE);
            return;
        }
        Rounds.Series peer = rounds.series(Profiler.ASYNC_PROFILER, outcome -> outcome.number("call") / 1e3);
        table.row(jdk.version(), threads, ours.format("%.1f"), peer.format("%.1f"), ours.over(peer).format("%.2f"), "1",
                Table.verdict(ours.over(peer).median() < 1));
    }
}
