package sampler;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/**
 * One thread's scopes and counts. Only that thread changes its slot. The agent may read the innermost scope at any
 * instruction, from 64 bytes outside the heap; agent/model/context.h has their layout.
 */
final class Slot {
    static final int BYTES = 64;
    /**
     * The number of unused longs before and after the counts, so that they share no cache line with another thread's.
     */
    static final int PADDING = 8;
    static final AtomicLongArray NO_COUNTS = new AtomicLongArray(0);

    private static final int WORD = 8;
    private static final int SPANS = 16;
    private static final int SPAN_BYTES = 24;
    private static final int SECOND_SPAN = 1 << 16;
    private static final int HAS_SPAN = 1 << 17;
    /** Limits the memory of scopes that are never closed. At this depth, a new scope replaces the deepest one. */
    private static final int MAX_DEPTH = 1024;

    private static final AtomicReferenceFieldUpdater<Slot, Object> OWNER =
            AtomicReferenceFieldUpdater.newUpdater(Slot.class, Object.class, "owner");
    private static final AtomicIntegerFieldUpdater<Slot> FENCE =
            AtomicIntegerFieldUpdater.newUpdater(Slot.class, "fence");

    volatile AtomicLongArray counts = NO_COUNTS;

    /**
     * The owning thread. A virtual thread is referenced directly, and has its slot only while it is in a scope. A
     * platform thread is referenced through a WeakOwner, so that once it has ended it does not keep its class loaders
     * alive until the next sweep.
     */
    private volatile Object owner;
    private final ByteBuffer memory;
    private final int offset;
    private volatile int fence;
    /** The stack of scopes, whose first element stands for no scope. The objects are reused. */
    private Tag.Scope[] scopes = {new Tag.Scope(this, 0), new Tag.Scope(this, 1)};
    private int depth;
    private int spanBits;

    private static final class WeakOwner extends WeakReference<Thread> {
        WeakOwner(Thread thread) {
            super(thread);
        }
    }

    Slot(ByteBuffer memory, int offset) {
        this.memory = memory;
        this.offset = offset;
    }

    /** The owner, or null if the slot is free or its thread has been garbage collected. */
    Thread thread() {
        Object now = owner;
        return now instanceof WeakOwner ? ((WeakOwner) now).get() : (Thread) now;
    }

    boolean claim(Thread thread, boolean isVirtual, long id) {
        if (owner != null || !OWNER.compareAndSet(this, null, isVirtual ? thread : new WeakOwner(thread))) return false;
        memory.putLong(offset, id);
        return true;
    }

    /** Frees the slot. Called by the owning thread, or by any thread once the owner has ended. */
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

    /** Leaves the scope and all scopes inside it. */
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
        if (depth == 0 && !(owner instanceof WeakOwner)) release();
    }

    /**
     * Shows the scope to the agent. A new span is written to the one of the two span buffers that the agent is not
     * reading, and then a single store switches to it.
     */
    private void publish(Tag.Scope scope, boolean isNewSpan) {
        if (isNewSpan) publishSpan(scope);
        // Each fence is free on x86, and keeps the compiler from moving or dropping the stores around it.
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
        if (depth == MAX_DEPTH) {
            depth--;
            publish(scopes[depth], true);
            return;
        }
        Tag.Scope[] more = Arrays.copyOf(scopes, Math.min(2 * scopes.length, MAX_DEPTH + 1));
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
