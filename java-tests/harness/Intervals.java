package harness;

import java.util.List;

/** The java and native options in milliseconds, with 0 for off, and what they should give on Split. */
public record Intervals(int javaMillis, int nativeMillis) {
    public static final List<Intervals> UNEQUAL =
            List.of(new Intervals(5, 40), new Intervals(40, 5), new Intervals(5, 0), new Intervals(0, 5));

    /** The samples of one kind of time, and the CPU time that Split measured for it. */
    public record Part(String name, int millis, long cpuNanos, Samples samples) {
        public double expectedCount() {
            return millis == 0 ? 0 : cpuNanos / (millis * 1e6);
        }

        public long expectedNanos() {
            return millis == 0 ? 0 : cpuNanos;
        }

        public boolean matches() {
            double bound = SamplingError.ofCount(expectedCount());
            return Math.abs(samples.count() - expectedCount()) <= bound
                    && Math.abs(samples.nanos() - expectedNanos()) <= bound * millis * 1e6;
        }
    }

    public List<Part> parts(Run split) {
        return List.of(
                new Part("java", javaMillis, split.number("large_ns") + split.number("small_ns"),
                        split.work().where(Sample::isJavaTime)),
                new Part("native", nativeMillis, split.number("inNative_ns") + split.number("roundTrip_ns"),
                        split.work().where(sample -> !sample.isJavaTime())));
    }

    public boolean bothOn() {
        return javaMillis > 0 && nativeMillis > 0;
    }

    /** The intervals as options for the agent. */
    @Override
    public String toString() {
        return "java=" + option(javaMillis) + ",native=" + option(nativeMillis);
    }

    private static String option(int millis) {
        return millis == 0 ? "off" : millis + "ms";
    }
}
