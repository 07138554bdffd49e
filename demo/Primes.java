import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Finds primes in C, which hands each one back to Java: stacks that run Java, C, Java. */
public final class Primes {
    private static final int BATCH = 50_000;

    /** Reports each prime from {@code from} up to {@code to}: see primes.c. */
    private static native void search(long from, long to, LongConsumer found);

    private static int collatzSteps(long start) {
        int steps = 0;
        for (long n = start; n != 1; steps++) {
            n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        }
        return steps;
    }

    private static String describe(long prime) {
        return prime + " reaches 1 in " + collatzSteps(prime) + " steps";
    }

    private static List<String> describeBatch(long from) {
        List<String> lines = new ArrayList<>();
        search(from, from + BATCH, prime -> lines.add(describe(prime)));
        return lines;
    }

    public static void main(String[] args) {
        System.loadLibrary("primes");
        long count = 0;
        long next = 2;
        for (long end = System.nanoTime() + 3_000_000_000L; System.nanoTime() < end; next += BATCH) {
            count += describeBatch(next).size();
        }
        System.out.println("Found " + count + " primes below " + next);
    }
}
