import java.util.Arrays;

/**
 * In a heap of 256 MB, leaves gaps between large arrays, then allocates an array that fits only after the collector has
 * moved the others.
 */
public final class Fragmenting {
    static final int PAIRS = 35;
    static final int BYTES = 3_000_000;
    static final Object[] KEPT = new Object[PAIRS];

    static volatile Object sink;

    static Object keep() {
        return new byte[BYTES];
    }

    static Object drop() {
        return new byte[BYTES];
    }

    public static void main(String[] args) {
        Object[] gaps = new Object[PAIRS];
        sink = gaps;
        for (int i = 0; i < PAIRS; i++) {
            gaps[i] = drop();
            KEPT[i] = keep();
        }
        Arrays.fill(gaps, null);
        sink = new byte[100_000_000];
        System.out.println("kept=" + (long) PAIRS * BYTES);
    }
}
