/**
 * Uses a library that has its own fault handler: args[0] is "go" or "reporter". A thread causes faults in the agent,
 * the JVM and that library, until the standard input ends. Each step throws if a fault reached the wrong handler.
 */
public final class Runtimes {
    static volatile int[] nothing;

    /** See runtimes.go. Returns how many of its own faults Go turned into panics. */
    static native int faultInGo(int times);

    /**
     * See reporter.c. A strict reporter aborts on any fault except its own and the JVM's. Otherwise it passes foreign
     * faults on to the previous handler.
     */
    static native void installReporter(boolean isStrict);

    static native void removeReporter();

    static native int faultInReporter(int times);

    static void require(boolean holds) {
        if (!holds) throw new IllegalStateException("a fault went astray");
    }

    /** The interpreter has no check for null, and relies on the fault. */
    static void faultInJvm() {
        try {
            require(nothing.length < 0);
        } catch (NullPointerException expected) {
            Burn.sink++;
        }
    }

    static void goStep() {
        require(faultInGo(5) == 5);
    }

    static void reporterStep() {
        require(faultInReporter(5) == 5);
    }

    public static void main(String[] args) throws Exception {
        boolean isGo = args[0].equals("go");
        System.loadLibrary(isGo ? "runtimes" : "reporter");
        if (isGo) goStep();
        if (!isGo) installReporter(true);
        Hazards.start("work", () -> {
            while (true) {
                for (int i = 0; i < 30; i++) Hazards.keepState();
                faultInJvm();
                Burn.sink += Split.mix(Burn.sink, 100_000);
                if (isGo) goStep();
                if (!isGo) reporterStep();
            }
        });
        System.out.println("ready");
        Burn.sink += System.in.read();
    }
}
