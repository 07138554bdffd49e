import java.util.Arrays;

/**
 * Prints the picoseconds of CPU time that counting adds to a call and to a loop iteration in compiled code. The JVM
 * must be told not to inline.
 */
public final class Tiny {
    private static final int ROUNDS = 41;

    static long sink;

    static int step(int x) {
        return x + 1;
    }

    static int plain(int x) {
        return x + 1;
    }

    static void calls(int count) {
        int x = 0;
        for (int i = 0; i < count; i++) x = step(x);
        sink += x;
    }

    static void loop(int count) {
        int x = 0;
        for (int i = 0; i < count; i++) x = plain(x);
        sink += x;
    }

    /** The baseline. Only step() and loop() are to be counted, and each is compared with this in the same round. */
    static void bare(int count) {
        int x = 0;
        for (int i = 0; i < count; i++) x = plain(x);
        sink += x;
    }

    public static void main(String[] args) {
        int count = Integer.parseInt(args[0]);
        long[] entry = new long[ROUNDS];
        long[] pass = new long[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            long start = Work.cpuNanos();
            calls(count);
            long afterCalls = Work.cpuNanos();
            bare(count);
            long afterBare = Work.cpuNanos();
            loop(count);
            long bare = afterBare - afterCalls;
            pass[round] = (Work.cpuNanos() - afterBare - bare) * 1000 / count;
            entry[round] = (afterCalls - start - bare) * 1000 / count;
        }
        Arrays.sort(entry);
        Arrays.sort(pass);
        System.out.println("entry=" + entry[ROUNDS / 2] + "\npass=" + pass[ROUNDS / 2]);
    }
}
