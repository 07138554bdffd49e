package sampler;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/**
 * One thread's scopes and counts. Only that thread changes it. The agent reads the innermost scope from 64 bytes
 * outside the heap, at any instruction; agent/capture/context.h has their layout.
 */
final class Slot {
    static final int BYTES = 64;
    /** Longs before and after the counts, so that they share no cache line with another thread's. */
    static final int PADDING = 8;
    static final AtomicLongArray NO_COUNTS = new AtomicLongArray(0);

    private static final int WORD = 8;
    private static final int SPANS = 16;
    private static final int SPAN_BYTES = 24;
    private static final int SECOND_SPAN = 1 << 16;
    private static final int HAS_SPAN = 1 << 17;
    /** Scopes that are never closed must not fill the heap. Deeper ones take the place of the deepest. */
    private static final int MOST_DEPTH = 1024;

    private static final AtomicReferenceFieldUpdater<Slot, Object> OWNER =
            AtomicReferenceFieldUpdater.newUpdater(Slot.class, Object.class, "owner");
    private static final AtomicIntegerFieldUpdater<Slot> FENCE =
            AtomicIntegerFieldUpdater.newUpdater(Slot.class, "fence");

    volatile AtomicLongArray counts = NO_COUNTS;

    /**
     * A virtual thread, which has its slot only while it is in a scope; or a Keeper of a platform thread. One that has
     * ended must not keep its class loaders alive until the next sweep.
     */
    private volatile Object owner;
    private final ByteBuffer memory;
    private final int offset;
    private volatile int fence;
    /** The first stands for no scope. They are used again and again. */
    private Tag.Scope[] scopes = {new Tag.Scope(this, 0), new Tag.Scope(this, 1)};
    private int depth;
    private int spanBits;

    private static final class Keeper extends WeakReference<Thread> {
        Keeper(Thread thread) {
            super(thread);
        }
    }

    Slot(ByteBuffer memory, int offset) {
        this.memory = memory;
        this.offset = offset;
    }

    /** Null if it is free, or its thread has been collected. */
    Thread thread() {
        Object now = owner;
        return now instanceof Keeper ? ((Keeper) now).get() : (Thread) now;
    }

    boolean claim(Thread thread, boolean isVirtual, long id) {
        if (owner != null || !OWNER.compareAndSet(this, null, isVirtual ? thread : new Keeper(thread))) return false;
        memory.putLong(offset, id);
        return true;
    }

    /** By its thread, or once that has ended. */
    void release() {
        depth = 0;
        spanBits = 0;
        memory.putLong(offset + WORD, 0);
        memory.putLong(offset, 0);
        OWNER.lazySet(this, null);
    }

    Tag.Scope current() {
        return scopes[depth];
    }

    Tag.Scope enter(int tag, long traceHigh, long traceLow, long span) {
        if (depth + 1 == scopes.length) grow();
        Tag.Scope outer = scopes[depth];
        Tag.Scope scope = scopes[++depth];
        boolean isNewSpan = traceHigh != outer.traceHigh || traceLow != outer.traceLow || span != outer.span;
        scope.tag = tag;
        scope.traceHigh = traceHigh;
        scope.traceLow = traceLow;
        scope.span = span;
        scope.isNewSpan = isNewSpan;
        scope.start = Slots.slowNanos() == 0 ? 0 : System.nanoTime();
        publish(scope, isNewSpan);
        return scope;
    }

    /** Also leaves the scopes inside it. */
    void leave(Tag.Scope scope) {
        if (thread() != Thread.currentThread() || depth < scope.depth) return;
        long nanos = scope.start == 0 ? 0 : System.nanoTime() - scope.start;
        boolean isNewSpan = scope.isNewSpan || depth > scope.depth;
        depth = scope.depth - 1;
        publish(scopes[depth], isNewSpan);
        if (nanos != 0 && Slots.slowNanos() != 0 && nanos >= Slots.slowNanos()) {
            Agent.endSlowScope(Agent.client(), scope.tag, scope.traceHigh, scope.traceLow, scope.span, scope.start,
                    nanos);
        }
        if (depth == 0 && !(owner instanceof Keeper)) release();
    }

    /** A span goes where the agent is not reading, and then one store switches to it. */
    private void publish(Tag.Scope scope, boolean isNewSpan) {
        if (isNewSpan) publishSpan(scope);
        // Each of these is free on x86, and keeps the compiler from moving or dropping the stores around it.
        FENCE.lazySet(this, 0);
        memory.putLong(offset + WORD, (long) depth << Integer.SIZE | spanBits | scope.tag);
        FENCE.lazySet(this, 0);
    }

    private void publishSpan(Tag.Scope scope) {
        if ((scope.traceHigh | scope.traceLow | scope.span) == 0) {
            spanBits &= SECOND_SPAN;
            return;
        }
        spanBits = (spanBits ^ SECOND_SPAN) | HAS_SPAN;
        int at = offset + SPANS + ((spanBits & SECOND_SPAN) == 0 ? 0 : SPAN_BYTES);
        memory.putLong(at, scope.traceHigh);
        memory.putLong(at + Long.BYTES, scope.traceLow);
        memory.putLong(at + 2 * Long.BYTES, scope.span);
    }

    private void grow() {
        if (depth == MOST_DEPTH) {
            depth--;
            publish(scopes[depth], true);
            return;
        }
        Tag.Scope[] more = Arrays.copyOf(scopes, Math.min(2 * scopes.length, MOST_DEPTH + 1));
        for (int i = scopes.length; i < more.length; i++) more[i] = new Tag.Scope(this, i);
        scopes = more;
    }

    /** Returns counts that have room for that index. */
    AtomicLongArray growCounts(int index) {
        AtomicLongArray more = new AtomicLongArray(2 * index + PADDING);
        for (int i = 0; i < counts.length(); i++) more.lazySet(i, counts.get(i));
        counts = more;
        return more;
    }

    long count(int index) {
        AtomicLongArray all = counts;
        return index < all.length() ? all.get(index) : 0;
    }
}
