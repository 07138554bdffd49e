/** A loop that is compiled while it runs. Its caller was compiled before, with a call to the interpreted loop. */
public final class OnStackReplacement {
    private static final int CALLS = 30_000;
    static long sink;

    static void loop(long cpuNanos) {
        long x = 1;
        for (long end = Work.cpuNanos() + cpuNanos; Work.cpuNanos() < end;) {
            for (int i = 0; i < 1_000_000; i++) x = (x ^ (x >>> 29)) * 0xbf58476d1ce4e5b9L + 1;
        }
        sink = x;
    }

    static void caller(int call, long cpuNanos) {
        if (call % 1000 == 0) loop(call == CALLS ? cpuNanos : 0);
    }

    /** args[0] is the loop's CPU time in milliseconds. */
    public static void main(String[] args) {
        long cpuNanos = Long.parseLong(args[0]) * 1_000_000;
        for (int call = 1; call <= CALLS; call++) caller(call, cpuNanos);
    }
}
