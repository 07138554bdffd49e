package sampler;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says what a thread is working on. Each sample carries the tag, trace id and span id that its thread had just then.
 *
 * <pre>{@code
 * static final Tag CHECKOUT = Tag.of("checkout");
 *
 * try (Tag.Scope scope = CHECKOUT.enter()) {
 *     executor.execute(Tag.carry(this::sendReceipt));
 * }
 * }</pre>
 */
public final class Tag {
    private static final int LIMIT = 1024;
    private static final int LONGEST_NAME = 128;
    private static final Map<String, Tag> BY_NAME = new ConcurrentHashMap<>();
    /** The tag for all names over the limit. The agent knows its number as TAG_OVERFLOW. */
    private static final Tag OVERFLOW = new Tag("(other tags)", LIMIT + 1);
    private static final Scope NO_SCOPE = new Scope(null, 0);

    private final String name;
    private final int number;

    /** The time from entering a tag or span until leaving it. Do not keep one after that: it is used again. */
    public static final class Scope implements AutoCloseable {
        final int depth;
        int tag;
        long traceHigh;
        long traceLow;
        long span;
        boolean isNewSpan;
        /** When the scope was entered, by System.nanoTime, or 0 if it is not timed. */
        long start;
        private final Slot slot;

        Scope(Slot slot, int depth) {
            this.slot = slot;
            this.depth = depth;
        }

        /**
         * Restores the outer tag and span, and closes any scope inside this one. It does nothing on another thread than
         * the one that entered.
         */
        @Override
        public void close() {
            if (slot != null) slot.leave(this);
        }
    }

    private Tag(String name, int number) {
        this.name = name;
        this.number = number;
    }

    /**
     * Finds or makes a tag. There can be 1,024; all later names give one tag, {@code (other tags)}. So name a kind of
     * work, and leave what differs for each request to {@link #span}.
     *
     * @param name 1 to 128 characters, of which none is a control character
     * @return the same tag for the same name
     * @throws IllegalArgumentException if the name breaks those rules
     */
    public static Tag of(String name) {
        Tag known = name == null ? null : BY_NAME.get(name);
        if (known != null) return known;
        if (name == null || name.isEmpty() || name.length() > LONGEST_NAME || hasControls(name)) {
            throw new IllegalArgumentException(Metric.quote(name) + ": is no name for a tag; use 1 to " + LONGEST_NAME
                    + " characters, and no control characters");
        }
        if (BY_NAME.size() == LIMIT) return BY_NAME.getOrDefault(name, OVERFLOW);
        synchronized (Agent.LOCK) {
            if (!BY_NAME.containsKey(name) && BY_NAME.size() < LIMIT) {
                Tag tag = new Tag(name, BY_NAME.size() + 1);
                if (Agent.client() >= 0) Agent.addTag(Agent.client(), tag.number, name);
                BY_NAME.put(name, tag);
            }
            return BY_NAME.getOrDefault(name, OVERFLOW);
        }
    }

    private static boolean hasControls(String name) {
        for (char letter : name.toCharArray()) {
            if (Character.isISOControl(letter)) return true;
        }
        return false;
    }

    /** Runs the static initializer. */
    static void initialize() { }

    static void registerAll(int client) {
        for (Tag tag : BY_NAME.values()) Agent.addTag(client, tag.number, tag.name);
    }

    /**
     * Gives the calling thread this tag. Its span stays.
     *
     * @return the scope, for the same thread to close
     */
    public Scope enter() {
        Slot slot = Slots.own();
        if (slot == null) return NO_SCOPE;
        Scope outer = slot.current();
        return slot.enter(number, outer.traceHigh, outer.traceLow, outer.span);
    }

    /**
     * Gives the calling thread a trace and a span, with the ids of W3C Trace Context. Its tag stays.
     *
     * @param traceHigh the first 8 bytes of the trace id
     * @param traceLow its last 8 bytes
     * @param spanId the span id
     * @return the scope, for the same thread to close
     */
    public static Scope span(long traceHigh, long traceLow, long spanId) {
        Slot slot = Slots.own();
        return slot == null ? NO_SCOPE : slot.enter(slot.current().tag, traceHigh, traceLow, spanId);
    }

    /**
     * Lets a task run under the caller's present tag and span, on whatever thread.
     *
     * @param task the work
     * @return a task that does it within such a scope
     */
    public static Runnable carry(Runnable task) {
        Objects.requireNonNull(task, "task");
        Scope carried = copyCurrent();
        return () -> {
            Scope scope = enterLike(carried);
            try {
                task.run();
            } finally {
                scope.close();
            }
        };
    }

    /**
     * Lets a task with a result run under the caller's present tag and span, on whatever thread.
     *
     * @param <V> the result's type
     * @param task the work
     * @return a task that does it within such a scope
     */
    public static <V> Callable<V> carry(Callable<V> task) {
        Objects.requireNonNull(task, "task");
        Scope carried = copyCurrent();
        return () -> {
            Scope scope = enterLike(carried);
            try {
                return task.call();
            } finally {
                scope.close();
            }
        };
    }

    private static Scope copyCurrent() {
        Slot slot = Slots.find();
        Scope current = slot == null ? NO_SCOPE : slot.current();
        Scope copy = new Scope(null, 0);
        copy.tag = current.tag;
        copy.traceHigh = current.traceHigh;
        copy.traceLow = current.traceLow;
        copy.span = current.span;
        return copy;
    }

    private static Scope enterLike(Scope carried) {
        Slot slot = Slots.own();
        return slot == null ? NO_SCOPE : slot.enter(carried.tag, carried.traceHigh, carried.traceLow, carried.span);
    }

    /**
     * Returns the tag's name.
     *
     * @return the name, as recordings have it
     */
    public String name() {
        return name;
    }

    @Override
    public String toString() {
        return name;
    }
}
