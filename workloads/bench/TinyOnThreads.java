import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Prints the picoseconds of CPU time that timing adds to a call of Tiny.step, while args[0] threads call it. The JVM
 * must be told not to inline.
 */
public final class TinyOnThreads {
    private static final int ROUNDS = 21;
    private static final int CALLS = 200_000;

    static void measure(long[] picos, int first) {
        for (int round = first; round < first + ROUNDS; round++) {
            long start = Work.cpuNanos();
            Tiny.calls(CALLS);
            long middle = Work.cpuNanos();
            Tiny.bare(CALLS);
            picos[round] = (middle - start - (Work.cpuNanos() - middle)) * 1000 / CALLS;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int count = Integer.parseInt(args[0]);
        long[] picos = new long[count * ROUNDS];
        measure(picos, 0); // Only to have the code compiled.
        Thread[] threads = IntStream.range(0, count).mapToObj(i -> new Thread(() -> measure(picos, i * ROUNDS)))
                .toArray(Thread[]::new);
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        Arrays.sort(picos);
        System.out.println("call=" + picos[picos.length / 2]);
    }
}
