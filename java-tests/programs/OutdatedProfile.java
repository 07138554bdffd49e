/**
 * Runs compiled code on the thread "work", with a helper inlined that has seen only one case. Then a rare job gives
 * the helper other cases, and the program prints "ready". args[0] names the loop, and args[1] the cases:
 * "receivers", "branch" or "none". It runs until its standard input ends.
 */
public final class OutdatedProfile {
    private static final long ODD = 0xbf58476d1ce4e5b9L;
    /** With three classes loaded, only the profile tells which a call has. */
    private static final Step[] ALL = {x -> (x ^ x >>> 30) * ODD, x -> x + 1, x -> x + 2};
    private static final Step[] USUAL = {ALL[0], ALL[0]};
    private static volatile long passes;
    private static long sink = 1;

    interface Step {
        long apply(long x);
    }

    static long helper(Step step, long x) {
        return x == 0 ? ODD : step.apply(x);
    }

    static void varying() {
        long x = sink;
        for (int i = 0; i < 2000; i++) x = helper(USUAL[i & 1], x + i);
        sink = x;
    }

    /** The compiler checks the receiver's class once, before the loop. */
    static void invariant(Step step) {
        long x = sink;
        for (int i = 0; i < 2000; i++) x = helper(step, x + i);
        sink = x;
    }

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> {
            for (boolean isVarying = args[0].equals("varying"); ; passes++) {
                if (isVarying) varying();
                else invariant(USUAL[0]);
            }
        }, "work");
        worker.setDaemon(true);
        worker.start();
        while (passes < 30_000) Thread.sleep(20);
        Step[] steps = args[1].equals("receivers") ? ALL : USUAL;
        for (int i = 1; i < 3000; i++) helper(steps[i % steps.length], args[1].equals("branch") ? i % 2 : i);
        System.out.println("ready");
        System.in.read();
    }
}
