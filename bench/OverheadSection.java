package bench;

import harness.Jdk;
import harness.Run;
import harness.Workload;
import java.nio.file.Files;

/** What a recording at the default settings takes of a busy process's CPU time, and of the disk. */
final class OverheadSection implements Section {
    private static final int DEFAULT_MICROS = 10_000;

    private record Cost(double handler, double threads, double bytes) { }

    @Override
    public String name() {
        return "overhead";
    }

    @Override
    public String title() {
        return "H2 at the default settings";
    }

    @Override
    public void run(RunLength length) throws Exception {
        if (!Workload.H2.runsOn(Jdk.usual())) return;
        Rounds<Cost> rounds = new Rounds<>(length.count(3),
                Profiler.availableOf(Profiler.SAMPLER, Profiler.ASYNC_PROFILER),
                profiler -> measure(profiler.record(Workload.H2.on(Jdk.usual(), length.seconds(20)), DEFAULT_MICROS),
                        profiler));
        Rounds.Series share = rounds.series(Profiler.SAMPLER, cost -> cost.handler + cost.threads);
        Rounds.Series bytes = rounds.series(Profiler.SAMPLER, Cost::bytes);
        try (Table table = new Table("20 s of H2 on " + Jdk.usual()
                + ", from its start. The shares of the process's CPU"
                + " time are those of sampler.Health. Medians, with quartiles in brackets.", "figure", "sampler",
                        "at most", "target")) {
            table.row("the handler, %", rounds.series(Profiler.SAMPLER, Cost::handler).format("%.2f"), Table.NONE,
                    Table.NONE);
            table.row("the agent's threads, %", rounds.series(Profiler.SAMPLER, Cost::threads).format("%.2f"),
                    Table.NONE, Table.NONE);
            table.row("together, %", share.format("%.2f"), 1, Table.verdict(share.median() < 1));
            Rounds.Series peer = Profiler.ASYNC_PROFILER.isAvailable()
                    ? rounds.series(Profiler.ASYNC_PROFILER, Cost::bytes) : null;
            table.row("bytes of the file for each sample", bytes.format("%.0f"),
                    peer == null ? Table.NONE : "async-profiler's: " + peer.format("%.0f"),
                    peer == null ? Table.NONE : Table.verdict(bytes.over(peer).median() <= 1));
        }
    }

    private static Cost measure(Run run, Profiler profiler) throws Exception {
        double bytes = (double) Files.size(run.file()) / run.samples().count();
        if (profiler != Profiler.SAMPLER) return new Cost(0, 0, bytes);
        double percent = run.recording().health("processTime") / 100.0;
        return new Cost(run.recording().health("handlerTime") / percent, run.recording().health("agentTime") / percent,
                bytes);
    }
}
