package sampler;

import java.util.Objects;

/**
 * A number or a text that the application sets. The first value decides which. The agent takes the latest once in each
 * {@code counters} period, and at most 255 bytes of a text.
 *
 * <pre>{@code
 * Variable.of("shop.phase").set("warm-up");
 * }</pre>
 */
public final class Variable extends Metric {
    private volatile long number;
    /** Null until the variable is set. Then the text, or `this` if the value is in `number`. */
    private volatile Object state;

    private Variable() { }

    /**
     * Finds or makes a variable with {@link Unit#NONE}.
     *
     * @param name see the {@linkplain sampler package}
     * @return the same variable for the same name
     * @throws IllegalArgumentException if the name is bad, or is taken by something else
     */
    public static Variable of(String name) {
        return of(name, Unit.NONE);
    }

    /**
     * Finds or makes a variable.
     *
     * @param name see the {@linkplain sampler package}
     * @param unit what its numbers measure
     * @return the same variable for the same name
     * @throws IllegalArgumentException if the name is bad, or is taken by something else or with another unit
     */
    public static Variable of(String name, Unit unit) {
        return (Variable) of(name, Kind.VARIABLE, unit, number -> new Variable());
    }

    /**
     * Sets it to a number.
     *
     * @param value the number
     * @throws IllegalArgumentException if it holds text
     */
    public void set(long value) {
        number = value;
        if (state != this) change(this, value);
    }

    /**
     * Sets it to a text.
     *
     * @param value the text
     * @throws IllegalArgumentException if it holds a number
     */
    public void set(String value) {
        change(Objects.requireNonNull(value, "value"), quote(value));
    }

    private synchronized void change(Object next, Object shown) {
        if (state != null && (state == this) != (next == this)) {
            throw new IllegalArgumentException(shown + ": the variable " + this + " holds "
                    + (state == this ? "a number" : "text") + "; use another variable");
        }
        state = next;
    }

    @Override
    Object read() {
        Object now = state;
        return now == this ? (Object) number : now;
    }
}
