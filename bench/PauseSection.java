package bench;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import java.util.List;

/** What one sample takes from the thread, signal delivery included. */
final class PauseSection implements Section {
    private static final int MICROS = 200;

    @Override
    public String name() {
        return "pause";
    }

    @Override
    public String title() {
        return "Pause per sample";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Comparison table = new Comparison("Pause on " + Jdk.usual() + " at " + MICROS
                + "us (the JDK's recorder at 1ms, its shortest).")) {
            for (int depth : List.of(10, 100, 1000)) {
                Rounds<Outcome> rounds = new Rounds<>(length.count(7), Profiler.available(), profiler ->
                        profiler.addTo(new Jvm(Jdk.usual(), "Pause", 0.5, depth), MICROS).run().succeeded());
                table.row("median pause at depth " + depth + ", microseconds",
                        profiler -> rounds.series(profiler, outcome -> outcome.number("median_gap_ns") / 1e3), 1);
            }
        }
    }
}
