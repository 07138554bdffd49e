package sampler;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Finds a thread's slot by the thread's id, as the agent does too. A slot lies within a few places of the id's hash, in
 * the first level that had room. Each level is eight times as large as the one before, and is made when needed.
 */
final class Slots {
    private static final int LEVELS = 4;
    private static final int FIRST_BITS = 10;
    private static final int MORE_BITS = 3;
    private static final int PLACES = 4;
    private static final long SPREAD = 0x9e3779b97f4a7c15L;

    private static final Level FIRST = new Level(FIRST_BITS);
    private static final AtomicReferenceArray<Level> ALL = new AtomicReferenceArray<>(LEVELS);
    /** Those of platform threads. It guards itself, and what threads that have ended left in the counters. */
    private static final List<Slot> KEPT = new ArrayList<>();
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
        /** After the slots comes the shortest slow scope, which the agent writes. */
        final ByteBuffer memory;

        Level(int bits) {
            this.bits = bits;
            slots = new AtomicReferenceArray<>(1 << bits);
            memory = ByteBuffer.allocateDirect((Slot.BYTES << bits) + Slot.BYTES).order(ByteOrder.nativeOrder());
        }

        int index(long id, int place) {
            return ((int) (id * SPREAD >>> -bits) + place) & ((1 << bits) - 1);
        }
    }

    static {
        ALL.set(0, FIRST);
        if (Agent.client() >= 0) tellAll(Agent.client());
    }

    private Slots() { }

    /** Runs the static initializer. */
    static void initialize() { }

    static void tellAll(int client) {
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

    /** 0 unless scopes are being timed. */
    static long slowNanos() {
        return FIRST.memory.getLong(Slot.BYTES << FIRST_BITS);
    }

    /** The calling thread's, or null if it has none. */
    static Slot find() {
        Thread thread = Thread.currentThread();
        long id = thread.getId();
        Slot slot = FIRST.slots.get((int) (id * SPREAD >>> -FIRST_BITS));
        return slot != null && slot.thread() == thread ? slot : search(thread, id);
    }

    private static Slot search(Thread thread, long id) {
        for (int i = 0; i < LEVELS && ALL.get(i) != null; i++) {
            Level level = ALL.get(i);
            for (int place = 0; place < PLACES; place++) {
                Slot slot = level.slots.get(level.index(id, place));
                if (slot == null) return null;
                if (slot.thread() == thread) return slot;
            }
        }
        return null;
    }

    /** The same, but null only if there is no room for one. */
    static Slot own() {
        Slot slot = find();
        if (slot != null) return slot;
        Thread thread = Thread.currentThread();
        if (isVirtual(thread)) return claim(thread, true, thread.getId());
        // The agent knows a thread by its true id. It would take another for that of some other thread.
        long shownId = thread.getClass() == Thread.class || HAS_TRUE_ID.get(thread.getClass()) ? thread.getId() : 0;
        synchronized (KEPT) {
            if (KEPT.size() >= sweepAt) sweep();
        }
        slot = claim(thread, false, shownId);
        synchronized (KEPT) {
            if (slot != null) KEPT.add(slot);
        }
        return slot;
    }

    private static Slot claim(Thread thread, boolean isVirtual, long shownId) {
        for (int i = 0; i < LEVELS; i++) {
            Level level = ALL.get(i) != null ? ALL.get(i) : addLevel(i);
            for (int place = 0; level != null && place < PLACES; place++) {
                int index = level.index(thread.getId(), place);
                if (level.slots.get(index) == null) {
                    level.slots.compareAndSet(index, null, new Slot(level.memory, index * Slot.BYTES));
                }
                Slot slot = level.slots.get(index);
                if (slot.claim(thread, isVirtual, shownId)) return slot;
                if (releaseAbandoned(slot) && slot.claim(thread, isVirtual, shownId)) return slot;
            }
        }
        return null;
    }

    /** A virtual thread can end without having closed its scope. */
    private static boolean releaseAbandoned(Slot slot) {
        Thread owner = slot.thread();
        if (owner == null || !isVirtual(owner) || owner.isAlive()) return false;
        synchronized (KEPT) {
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
        KEPT.removeIf(slot -> {
            Thread thread = slot.thread();
            if (thread != null && thread.isAlive()) return false;
            AtomicLongArray counts = slot.counts;
            for (int i = Slot.PADDING; i < counts.length(); i++) {
                if (counts.get(i) != 0) ((Counter) Metric.at(i - Slot.PADDING)).left += counts.get(i);
            }
            slot.counts = Slot.NO_COUNTS;
            slot.release();
            return true;
        });
        sweepAt = KEPT.size() + KEPT.size() / 4 + 8;
    }

    static long sum(Counter counter) {
        synchronized (KEPT) {
            sweep();
            long sum = counter.left + counter.shared.sum();
            for (Slot slot : KEPT) sum += slot.count(counter.index);
            return sum;
        }
    }

    static Object[] byThread(Counter counter) {
        List<Object> parts = new ArrayList<>();
        synchronized (KEPT) {
            sweep();
            for (Slot slot : KEPT) {
                Thread thread = slot.thread();
                if (thread != null) addPart(parts, thread.getName(), thread.getId(), slot.count(counter.index));
            }
            addPart(parts, "(ended threads)", 0, counter.left);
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
