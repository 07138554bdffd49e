package sampler;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/**
 * A count that only grows. Each platform thread adds to a cell of its own, without a lock or an atomic instruction;
 * virtual threads share a few cells, so that they take no memory.
 *
 * <pre>{@code
 * static final Counter HITS = Counter.of("cache.hits");
 *
 * HITS.add(1);
 * }</pre>
 */
public final class Counter extends Metric {
    /** This counter's index in each slot's counts. */
    final int index;
    /** Counts of the threads that have no counts of their own: virtual threads, and any that found no slot. */
    final LongAdder shared = new LongAdder();
    /** The total of the threads that have ended. Guarded by Slots. */
    long endedTotal;

    private Counter(int number) {
        index = Slot.PADDING + number;
    }

    /**
     * Finds or makes a counter of {@link Unit#EVENTS}.
     *
     * @param name see the {@linkplain sampler package}
     * @return the same counter for the same name
     * @throws IllegalArgumentException if the name is bad, or is taken by something else
     */
    public static Counter of(String name) {
        return of(name, Unit.EVENTS);
    }

    /**
     * Finds or makes a counter. The agent adds up those with one name in several class loaders, or in C too.
     *
     * @param name see the {@linkplain sampler package}
     * @param unit what it counts
     * @return the same counter for the same name
     * @throws IllegalArgumentException if the name is bad, or is taken by something else or with another unit
     */
    public static Counter of(String name, Unit unit) {
        return (Counter) of(name, Kind.COUNTER, unit, Counter::new);
    }

    /**
     * Adds to the counter.
     *
     * @param amount 0 or more
     * @throws IllegalArgumentException if the amount is negative
     */
    public void add(long amount) {
        Slot slot = Slots.find();
        AtomicLongArray counts = slot == null ? Slot.NO_COUNTS : slot.counts;
        if (amount >= 0 && index + Slot.PADDING < counts.length()) counts.lazySet(index, counts.get(index) + amount);
        else addSlowly(amount);
    }

    private void addSlowly(long amount) {
        if (amount < 0) {
            throw new IllegalArgumentException(amount + ": the counter " + this + " only grows; use a Variable");
        }
        Slot slot = Slots.isVirtual(Thread.currentThread()) ? null : Slots.own();
        if (slot == null) shared.add(amount);
        else slot.growCounts(index).addAndGet(index, amount);
    }

    /**
     * Adds up all threads' counts, also of those that have ended. Its time grows with the number of threads.
     *
     * @return a sum that holds every add that has returned, and is never less than an earlier one
     */
    public long sum() {
        return Slots.sum(this);
    }

    @Override
    Object read() {
        return sum();
    }
}
