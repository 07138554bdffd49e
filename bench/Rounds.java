package bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One measurement, repeated with the profilers taking turns, so that the machine's drift hits all alike. */
final class Rounds<T> {
    interface Measurement<T> {
        T take(Profiler profiler) throws Exception;
    }

    private final Map<Profiler, List<T>> results = new EnumMap<>(Profiler.class);

    Rounds(int count, List<Profiler> profilers, Measurement<T> measurement) throws Exception {
        List<Profiler> order = new ArrayList<>(profilers);
        for (int round = 0; round < count; round++) {
            for (Profiler profiler : order) {
                results.computeIfAbsent(profiler, key -> new ArrayList<>()).add(measurement.take(profiler));
            }
            Collections.rotate(order, 1);
        }
    }

    List<T> of(Profiler profiler) {
        return results.get(profiler);
    }

    /** One figure from each of a profiler's rounds. */
    Series series(Profiler profiler, ToDoubleFunction<T> figure) {
        return new Series(of(profiler).stream().map(figure::applyAsDouble).toList());
    }

    /** How much more the figure is than without a profiler, in each round. */
    Series added(Profiler profiler, ToDoubleFunction<T> figure) {
        return series(profiler, figure).minus(series(Profiler.NONE, figure));
    }

    /** Figures in round order. Two series are combined round by round. */
    record Series(List<Double> values) {
        Series minus(Series other) {
            return new Series(indexes().mapToObj(i -> values.get(i) - other.values.get(i)).toList());
        }

        Series over(Series other) {
            return new Series(indexes().mapToObj(i -> values.get(i) / other.values.get(i)).toList());
        }

        double median() {
            return quantile(0.5);
        }

        /** The median, and the quartiles in brackets. */
        String format(String pattern) {
            return Table.format(pattern + " (" + pattern + " to " + pattern + ")",
                    median(), quantile(0.25), quantile(0.75));
        }

        double quantile(double share) {
            return values.stream().sorted().toList().get((int) Math.round(share * (values.size() - 1)));
        }

        private IntStream indexes() {
            return IntStream.range(0, values.size());
        }
    }
}
