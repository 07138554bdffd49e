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
public final class Gauge implements AutoCloseable {
    private final Source source;
    private volatile LongSupplier supplier;

    /** The metric behind a name. It outlives its gauge, so that a new gauge can take the name. */
    private static final class Source extends Metric {
        volatile Gauge holder;

        @Override
        Object read() {
            LongSupplier present = holder == null ? null : holder.supplier;
            return present == null ? null : present.getAsLong();
        }
    }

    private Gauge(Source source, LongSupplier supplier) {
        this.source = source;
        this.supplier = supplier;
    }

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
        Source source = (Source) Metric.of(name, Metric.Kind.GAUGE, unit, number -> new Source());
        synchronized (source) {
            if (source.holder != null && source.holder.supplier != null) {
                throw new IllegalArgumentException(Metric.quote(name) + ": is taken by a gauge; close that one first");
            }
            source.holder = new Gauge(source, supplier);
            return source.holder;
        }
    }

    /** Releases the supplier. Another gauge with the same unit can then have the name. */
    @Override
    public void close() {
        supplier = null;
    }

    @Override
    public String toString() {
        return source.toString();
    }
}
