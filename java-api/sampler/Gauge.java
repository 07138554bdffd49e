package sampler;

import java.util.Objects;
import java.util.function.LongSupplier;

/**
 * A number that the agent asks for once in each {@code counters} period, on a thread of its own. While the supplier
 * throws or hangs, the gauge has no new value; nothing else is held up.
 *
 * <pre>{@code
 * Gauge.of("queue.size", Unit.EVENTS, queue::size);
 * }</pre>
 */
public final class Gauge extends Metric implements AutoCloseable {
    private volatile LongSupplier supplier;

    private Gauge() { }

    /**
     * Makes a gauge. It keeps the supplier reachable until it is closed.
     *
     * @param name see the {@linkplain sampler package}
     * @param unit what it measures
     * @param supplier gives the value
     * @return the gauge, which need not be kept
     * @throws IllegalArgumentException if the name is bad or taken
     */
    public static Gauge of(String name, Unit unit, LongSupplier supplier) {
        Objects.requireNonNull(supplier, "supplier");
        Gauge gauge = (Gauge) of(name, Kind.GAUGE, unit, number -> new Gauge());
        synchronized (gauge) {
            if (gauge.supplier != null) {
                throw new IllegalArgumentException(quote(name) + ": is taken by a gauge; close that one first");
            }
            gauge.supplier = supplier;
        }
        return gauge;
    }

    /** Lets go of the supplier. Another gauge with the same unit can then have the name. */
    @Override
    public void close() {
        supplier = null;
    }

    @Override
    Object read() {
        LongSupplier source = supplier;
        return source == null ? null : source.getAsLong();
    }
}
