package bench;

import java.util.function.Function;

/** A table of costs, each judged by its ratio to async-profiler's in the same round. */
final class Comparison implements AutoCloseable {
    private final Table table;

    Comparison(String caption) {
        table = new Table(caption + " Medians of the rounds, with quartiles in brackets.", "figure", "sampler",
                "async-profiler", "JDK recorder", "sampler / async-profiler", "at most", "target");
    }

    void row(String name, Function<Profiler, Rounds.Series> cost, double mostRatio) {
        Rounds.Series ours = cost.apply(Profiler.SAMPLER);
        Rounds.Series peer = Profiler.ASYNC_PROFILER.isAvailable() ? cost.apply(Profiler.ASYNC_PROFILER) : null;
        table.row(name, ours.format("%.1f"), peer == null ? Table.NONE : peer.format("%.1f"),
                cost.apply(Profiler.JDK_RECORDER).format("%.1f"),
                peer == null ? Table.NONE : ours.over(peer).format("%.2f"), Table.format("%.2f", mostRatio),
                peer == null ? Table.NONE : Table.verdict(ours.over(peer).median() <= mostRatio));
    }

    @Override
    public void close() {
        table.close();
    }
}
