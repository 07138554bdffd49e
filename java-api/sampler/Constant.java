package sampler;

import java.util.Objects;

/**
 * A number or a text that never changes. The agent takes at most 255 bytes of a text.
 *
 * <pre>{@code
 * Constant.of("build.id", "4f2a");
 * }</pre>
 */
public final class Constant extends Metric {
    private final Object value;

    private Constant(Object value) {
        this.value = value;
    }

    /**
     * Makes a number with {@link Unit#NONE}.
     *
     * @param name see the {@linkplain sampler package}
     * @param value the number
     * @return the constant, which need not be kept
     * @throws IllegalArgumentException if the name is bad, or is taken by something else or with another value
     */
    public static Constant of(String name, long value) {
        return make(name, Unit.NONE, value);
    }

    /**
     * Makes a number.
     *
     * @param name see the {@linkplain sampler package}
     * @param unit what it measures
     * @param value the number
     * @return the constant, which need not be kept
     * @throws IllegalArgumentException if the name is bad, or is taken by something else or with another value
     */
    public static Constant of(String name, Unit unit, long value) {
        return make(name, unit, value);
    }

    /**
     * Makes a text.
     *
     * @param name see the {@linkplain sampler package}
     * @param value the text
     * @return the constant, which need not be kept
     * @throws IllegalArgumentException if the name is bad, or is taken by something else or with another value
     */
    public static Constant of(String name, String value) {
        return make(name, Unit.NONE, Objects.requireNonNull(value, "value"));
    }

    private static Constant make(String name, Unit unit, Object value) {
        Constant constant = (Constant) of(name, Kind.CONSTANT, unit, number -> new Constant(value));
        if (constant.value.equals(value)) return constant;
        throw new IllegalArgumentException(quote(name) + ": is taken by a constant with another value; use a Variable");
    }

    @Override
    Object read() {
        return value;
    }
}
