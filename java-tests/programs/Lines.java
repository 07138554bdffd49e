/**
 * Spends its time in heavy(), which has no loop and no call and so, once inlined, no safepoint. A
 * profiler with safepoint bias blames loop() instead. The test finds lines by their comments.
 */
public final class Lines {
    static int sink;

    /** Ends in a division, because C1 records no position for arithmetic that cannot throw. */
    static int heavy(int x, int divisor) {
        int a = (((((((x * x + 1) * x + 3) * x + 5) * x + 7) * x + 9) * x + 11) * x + 13) * x + 15; // line of heavy
        int b = (((((((a * a + 1) * a + 3) * a + 5) * a + 7) * a + 9) * a + 11) * a + 13) * a + 15; // line of heavy
        int c = (((((((b * b + 1) * b + 3) * b + 5) * b + 7) * b + 9) * b + 11) * b + 13) * b + 15; // line of heavy
        return c / divisor; // line of heavy
    }

    static int loop(int x) {
        for (int i = 1; i < 5000; i++) {
            x = heavy(x, i); // line of loop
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
