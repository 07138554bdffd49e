/**
 * Spends its time in heavy(), which has no loop and no call and so, once inlined, no safepoint. A
 * profiler with safepoint bias blames loop() instead. The test finds lines by their comments.
 */
public final class Lines {
    static long sink;

    static long heavy(long x) {
        return ((((((x * x + 1) * x + 3) * x + 5) * x + 7) * x + 9) * x + 11) * x + 13; // line of heavy
    }

    static long loop(long x) {
        for (long i = 0; i < 20_000; i++) {
            x = heavy(x); // line of loop
        }
        return x;
    }

    /** The call follows a getstatic, which takes three bytes. */
    static void caller() {
        sink = loop(sink); // line of caller
    }

    public static void main(String[] args) {
        Burn.repeat(Long.parseLong(args[0]), () -> {
            for (int i = 0; i < 10; i++) caller();
        });
    }
}
