package sampler;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * A hash table from a thread's id to its slot, which the agent searches in the same way. A slot lies within PROBES
 * entries of the id's hash, in the first level that had room. Each level is eight times as large as the one before, and
 * is allocated when needed.
 */
final class Slots {
    private static final int LEVELS = 4;
    private static final int FIRST_BITS = 10;
    private static final int MORE_BITS = 3;
    private static final int PROBES = 4;
    private static final long HASH_MULTIPLIER = 0x9e3779b97f4a7c15L;

    private static final Level FIRST = new Level(FIRST_BITS);
    private static final AtomicReferenceArray<Level> ALL = new AtomicReferenceArray<>(LEVELS);
    /** The slots of platform threads. Its monitor guards the list, and each counter's total of ended threads. */
    private static final List<Slot> PLATFORM_SLOTS = new ArrayList<>();
    private static final Class<?> VIRTUAL = findVirtualClass();
    private static final ClassValue<Boolean> HAS_TRUE_ID = new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                return type.getMethod("getId").getDeclaringClass() == Thread.class;
            } catch (NoSuchMethodException | SecurityException e) {
                return false;
            }
        }
    };

    private static int sweepAt;
    private static volatile boolean lacksMemory;

    private static final class Level {
        final int bits;
        final AtomicReferenceArray<Slot> slots;
        /** The slots' memory. After them comes the threshold for slow scopes, which the agent writes. */
        final ByteBuffer memory;

        Level(int bits) {
            this.bits = bits;
            slots = new AtomicReferenceArray<>(1 << bits);
            memory = ByteBuffer.allocateDirect((Slot.BYTES << bits) + Slot.BYTES).order(ByteOrder.nativeOrder());
        }

        int index(long id, int probe) {
            return ((int) (id * HASH_MULTIPLIER >>> -bits) + probe) & ((1 << bits) - 1);
        }
    }

    static {
        ALL.set(0, FIRST);
        if (Agent.client() >= 0) registerAll(Agent.client());
    }

    private Slots() { }

    /** Runs the static initializer. */
    static void initialize() { }

    static void registerAll(int client) {
        for (int i = 0; i < LEVELS && ALL.get(i) != null; i++) Agent.addLevel(client, i, ALL.get(i).memory);
    }

    private static Class<?> findVirtualClass() {
        try {
            return Class.forName("java.lang.BaseVirtualThread", false, null);
        } catch (ClassNotFoundException beforeJava19) {
            return Void.class;
        }
    }

    static boolean isVirtual(Thread thread) {
        return VIRTUAL.isInstance(thread);
    }

    /** The threshold for slow scopes, or 0 if scopes are not being timed. */
    static long slowNanos() {
        return FIRST.memory.getLong(Slot.BYTES << FIRST_BITS);
    }

    /** The calling thread's slot, or null if it has none. */
    static Slot find() {
        Thread thread = Thread.currentThread();
        long id = thread.getId();
        Slot slot = FIRST.slots.get((int) (id * HASH_MULTIPLIER >>> -FIRST_BITS));
        return slot != null && slot.thread() == thread ? slot : search(thread, id);
    }

    private static Slot search(Thread thread, long id) {
        for (int i = 0; i < LEVELS && ALL.get(i) != null; i++) {
            Level level = ALL.get(i);
            for (int probe = 0; probe < PROBES; probe++) {
                Slot slot = level.slots.get(level.index(id, probe));
                if (slot == null) return null;
                if (slot.thread() == thread) return slot;
            }
        }
        return null;
    }

    /** The calling thread's slot, which is claimed if need be. Null only if there is no room for one. */
    static Slot own() {
        Slot slot = find();
        if (slot != null) return slot;
        Thread thread = Thread.currentThread();
        if (isVirtual(thread)) return claim(thread, true, thread.getId());
        // The agent looks a thread up by its true id. An id from an overridden getId could be that of another thread,
        // so it is not published.
        long publishedId = thread.getClass() == Thread.class || HAS_TRUE_ID.get(thread.getClass()) ? thread.getId() : 0;
        synchronized (PLATFORM_SLOTS) {
            if (PLATFORM_SLOTS.size() >= sweepAt) sweep();
        }
        slot = claim(thread, false, publishedId);
        synchronized (PLATFORM_SLOTS) {
            if (slot != null) PLATFORM_SLOTS.add(slot);
        }
        return slot;
    }

    private static Slot claim(Thread thread, boolean isVirtual, long publishedId) {
        for (int i = 0; i < LEVELS; i++) {
            Level level = ALL.get(i) != null ? ALL.get(i) : addLevel(i);
            for (int probe = 0; level != null && probe < PROBES; probe++) {
                int index = level.index(thread.getId(), probe);
                if (level.slots.get(index) == null) {
                    level.slots.compareAndSet(index, null, new Slot(level.memory, index * Slot.BYTES));
                }
                Slot slot = level.slots.get(index);
                if (slot.claim(thread, isVirtual, publishedId)) return slot;
                if (releaseAbandoned(slot) && slot.claim(thread, isVirtual, publishedId)) return slot;
            }
        }
        return null;
    }

    /** A virtual thread can end without having closed its scope. */
    private static boolean releaseAbandoned(Slot slot) {
        Thread owner = slot.thread();
        if (owner == null || !isVirtual(owner) || owner.isAlive()) return false;
        synchronized (PLATFORM_SLOTS) {
            if (slot.thread() == owner) slot.release();
        }
        return true;
    }

    private static Level addLevel(int number) {
        if (lacksMemory) return null;
        synchronized (Agent.LOCK) {
            try {
                if (ALL.get(number) == null) {
                    Level level = new Level(FIRST_BITS + number * MORE_BITS);
                    if (Agent.client() >= 0) Agent.addLevel(Agent.client(), number, level.memory);
                    ALL.set(number, level);
                }
            } catch (OutOfMemoryError e) {
                lacksMemory = true;
            }
            return ALL.get(number);
        }
    }

    /** Moves the counts of threads that have ended into their counters. */
    private static void sweep() {
        PLATFORM_SLOTS.removeIf(slot -> {
            Thread thread = slot.thread();
            if (thread != null && thread.isAlive()) return false;
            AtomicLongArray counts = slot.counts;
            for (int i = Slot.PADDING; i < counts.length(); i++) {
                if (counts.get(i) != 0) ((Counter) Metric.at(i - Slot.PADDING)).endedTotal += counts.get(i);
            }
            slot.counts = Slot.NO_COUNTS;
            slot.release();
            return true;
        });
        sweepAt = PLATFORM_SLOTS.size() + PLATFORM_SLOTS.size() / 4 + 8;
    }

    static long sum(Counter counter) {
        synchronized (PLATFORM_SLOTS) {
            sweep();
            long sum = counter.endedTotal + counter.shared.sum();
            for (Slot slot : PLATFORM_SLOTS) sum += slot.count(counter.index);
            return sum;
        }
    }

    static Object[] byThread(Counter counter) {
        List<Object> parts = new ArrayList<>();
        synchronized (PLATFORM_SLOTS) {
            sweep();
            for (Slot slot : PLATFORM_SLOTS) {
                Thread thread = slot.thread();
                if (thread != null) addPart(parts, thread.getName(), thread.getId(), slot.count(counter.index));
            }
            addPart(parts, "(ended threads)", 0, counter.endedTotal);
        }
        addPart(parts, "(virtual threads)", 0, counter.shared.sum());
        return parts.toArray();
    }

    private static void addPart(List<Object> parts, String name, long id, long count) {
        if (count == 0) return;
        parts.add(name);
        parts.add(id);
        parts.add(count);
    }
}
