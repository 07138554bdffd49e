import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Loops of many shapes, each inlined into a caller that does nearly nothing else: NAME takes about 99% of the time of
 * NAMECaller, or more. args[0] is the CPU time for each, in milliseconds. args[1] is how often a caller with a loop of
 * its own calls. With -Xbatch and a low CompileThreshold, the callers are compiled before they are measured.
 */
public final class InlinedLoops {
    static final int SIZE = 2000;
    static final int[] INTS = new Random(1).ints(SIZE).toArray();
    static final int[] OUT = new int[SIZE];
    static final long[] LONGS = new Random(2).longs(SIZE).toArray();
    static final double[] REALS = new Random(3).doubles(SIZE).toArray();
    static final byte[] BYTES = new byte[SIZE];
    static final List<Integer> LIST = new ArrayList<>();
    static String text;
    static Node nodes;
    static long sink;
    static double realSink;
    static int calls;

    static final class Node {
        Node next;
        int value;
    }

    static long checksum(long x) {
        for (int i = 0; i < 500; i++) x = (x ^ (x >>> 29)) * 0xbf58476d1ce4e5b9L + 1;
        return x;
    }

    static void checksumCaller() { for (int i = 0; i < calls; i++) sink = checksum(sink); }

    static long congruential(long x, long rounds) {
        for (long i = 0; i < rounds; i++) x = x * 6364136223846793005L + i;
        return x;
    }

    static void congruentialCaller() { sink += congruential(sink, 1000); }

    static long xorshift(long x) {
        int left = 400;
        do {
            x ^= x << 13;
            x ^= x >>> 7;
            x ^= x << 17;
        } while (--left > 0);
        return x;
    }

    static void xorshiftCaller() { for (int i = 0; i < calls; i++) sink += xorshift(sink | 1); }

    static int hash(byte[] bytes) {
        int hash = 1;
        for (byte each : bytes) hash = 31 * hash + each;
        return hash;
    }

    static void hashCaller() { for (int i = 0; i < calls; i++) sink += hash(BYTES); }

    static long sum(int[] values) {
        long sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static void sumCaller() { for (int i = 0; i < calls; i++) sink += sum(INTS); }

    static int squares(int[] values) {
        int sum = 0;
        for (int value : values) sum += value * value;
        return sum;
    }

    static void squaresCaller() { for (int i = 0; i < calls; i++) sink ^= squares(INTS); }

    static double dot(double[] left, double[] right) {
        double sum = 0;
        for (int i = 0; i < left.length; i++) sum += left[i] * right[i];
        return sum;
    }

    static void dotCaller() { realSink += dot(REALS, REALS); }

    static double roots(double x) {
        for (int i = 1; i < 300; i++) x += Math.sqrt(x + i) / i;
        return x;
    }

    static void rootsCaller() { for (int i = 0; i < calls; i++) realSink = roots(realSink % 8); }

    static void scale(int[] from, int[] to, int factor) {
        for (int i = 0; i < from.length; i++) to[i] = from[i] * factor + to[i] / 3;
    }

    static void scaleCaller() { for (int i = 0; i < calls; i++) scale(INTS, OUT, i); }

    static int count(int[] values, int limit) {
        int count = 0;
        for (int value : values) {
            if (value > limit) {
                count += 3;
            } else if ((value & 1) == 0) {
                count ^= value;
            }
        }
        return count;
    }

    static void countCaller() { for (int i = 0; i < calls; i++) sink += count(INTS, (int) sink >> 8); }

    static long largest(long[] values) {
        long largest = Long.MIN_VALUE;
        for (long value : values) largest = Math.max(largest, value);
        return largest;
    }

    static void largestCaller() { sink += largest(LONGS); }

    static int collatz(long n) {
        int steps = 0;
        for (; n != 1; steps++) n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
        return steps;
    }

    static void collatzCaller() { for (int i = 0; i < calls; i++) sink += collatz(670_617_279L << (sink & 3)); }

    static int crc(byte[] bytes, int crc) {
        for (byte each : bytes) crc = INTS[(crc ^ each) & 255] ^ crc >>> 8;
        return crc;
    }

    static void crcCaller() { for (int i = 0; i < calls; i++) sink = crc(BYTES, (int) sink); }

    static int follow(Node node) {
        int sum = 0;
        for (; node != null; node = node.next) sum += node.value;
        return sum;
    }

    static void followCaller() { for (int i = 0; i < calls; i++) sink += follow(nodes); }

    static int spaces(String line) {
        int spaces = 0;
        for (int i = 0; i < line.length(); i++) {
            if (line.charAt(i) == ' ') spaces++;
        }
        return spaces;
    }

    static void spacesCaller() { for (int i = 0; i < calls; i++) sink += spaces(text); }

    static long iterate(List<Integer> values) {
        long sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static void iterateCaller() { for (int i = 0; i < calls; i++) sink += iterate(LIST); }

    static long nested(long x) {
        for (int row = 0; row < 40; row++) {
            for (int column = 0; column < row; column++) x += INTS[row * 40 + column] ^ x >>> 3;
        }
        return x;
    }

    static void nestedCaller() { for (int i = 0; i < calls; i++) sink = nested(sink); }

    static long remainders(long x) {
        for (int i = 1; i < 300; i++) x += (x + 1_000_003) % i;
        return x;
    }

    static void remaindersCaller() { sink = remainders(sink & 0xffff) + 1; }

    static int search(int[] values, int wanted) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] == wanted) return i;
        }
        return -1;
    }

    static void searchCaller() { for (int i = 0; i < calls; i++) sink += search(INTS, INTS[SIZE - 1 - (i & 63)]); }

    static long round(long x, int i) { return Long.rotateLeft(x, 5) * 31 + i; }

    static long rounds(long x) {
        for (int i = 0; i < 800; i++) x = round(x, i);
        return x;
    }

    static void roundsCaller() { for (int i = 0; i < calls; i++) sink ^= rounds(sink); }

    static void measure(long millis, Runnable caller) { Burn.repeat(millis, caller); }

    public static void main(String[] args) {
        new Random(4).nextBytes(BYTES);
        StringBuilder line = new StringBuilder();
        for (int value : INTS) {
            Node node = new Node();
            node.next = nodes;
            node.value = value;
            nodes = node;
            LIST.add(value);
            line.append((char) (' ' + (value & 7)));
        }
        text = line.toString();
        Runnable[] callers = {InlinedLoops::checksumCaller, InlinedLoops::congruentialCaller,
            InlinedLoops::xorshiftCaller, InlinedLoops::hashCaller, InlinedLoops::sumCaller,
            InlinedLoops::squaresCaller, InlinedLoops::dotCaller, InlinedLoops::rootsCaller, InlinedLoops::scaleCaller,
            InlinedLoops::countCaller, InlinedLoops::largestCaller, InlinedLoops::collatzCaller,
            InlinedLoops::crcCaller, InlinedLoops::followCaller, InlinedLoops::spacesCaller,
            InlinedLoops::iterateCaller, InlinedLoops::nestedCaller, InlinedLoops::remaindersCaller,
            InlinedLoops::searchCaller, InlinedLoops::roundsCaller};
        calls = Integer.parseInt(args[1]);
        for (Runnable caller : callers) {
            for (int i = 0; i < 1500; i++) caller.run();
        }
        for (Runnable caller : callers) measure(Long.parseLong(args[0]), caller);
    }
}
