import java.lang.management.ManagementFactory;

/**
 * Runs three inlined methods that cost 10, 30 and 60% on the thread "work", and prints "ready" once they are compiled.
 * It runs until its standard input ends. args[0] names the loop: see work().
 */
public final class HotBeforeAttach {
    private static final long WARM_UP_NANOS = 400_000_000;
    private static final long ODD = 0xbf58476d1ce4e5b9L;
    private static volatile long passes;
    private static long sink = 1;
    /** No constant, as a loop that the compiler knows to be short gets no poll. */
    private static int length = 2000;

    static long step(long x) {
        x = (x ^ x >>> 30) * ODD;
        x = (x ^ x >>> 27) * ODD;
        return (x ^ x >>> 31) * ODD;
    }

    static long ten(long x) {
        return step(x);
    }

    static long thirty(long x) {
        return step(step(step(x)));
    }

    static long sixty(long x) {
        return step(step(step(step(step(step(x))))));
    }

    static void returning() {
        long x = sink;
        for (int i = 0; i < 2000; i++) x = sixty(thirty(ten(x)));
        sink = x;
    }

    /** Calls no method, and has a switch and a field access, which the interpreter rewrites. */
    static void plain() {
        long x = sink;
        for (int i = 0; i < 20_000; i++) {
            switch (i & 1) {
                case 0:
                    x = (x ^ x >>> 30) * ODD;
                    break;
                case 1000:
                    x = 0;
                    break;
                default:
                    x = (x ^ x >>> 27) * 0xb6b7b8b9;
                    break;
            }
        }
        sink = x;
    }

    static void loop(long count, int rounds) {
        long x = sink;
        for (long pass = 0; pass < count; pass++) {
            for (int i = 0; i < rounds; i++) x = sixty(thirty(ten(x)));
            passes++;
        }
        sink = x;
    }

    static long firstLoop(long x) {
        for (int i = 0; i < length; i++) x = step(x);
        return x;
    }

    /** Its counter is a long, and it ends early in theory. */
    static long secondLoop(long x) {
        for (long i = 0; i < length && x != 0; i++) x = step(x);
        return x;
    }

    static void nested() {
        long x = sink;
        for (int round = 0; round < 3; round++) {
            x = firstLoop(x);
            for (int i = 0; i < 2000; i++) x = step(x);
            x = secondLoop(x);
        }
        sink = x;
    }

    static void work(String kind) {
        switch (kind) {
            case "endless": // In code that was compiled while it ran.
                loop(Long.MAX_VALUE, 2000);
                break;
            case "endlessLater": // In code that was compiled for earlier calls.
                while (Work.cpuNanos() < WARM_UP_NANOS * 3 / 4) loop(3, 200);
                loop(Long.MAX_VALUE, 2000);
                break;
            case "nested":
                for (; passes >= 0; passes++) nested();
                break;
            default:
                for (Runnable body = kind.equals("plain") ? HotBeforeAttach::plain : HotBeforeAttach::returning; ;) {
                    body.run();
                    passes++;
                }
        }
    }

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> work(args[0]), "work");
        worker.setDaemon(true);
        worker.start();
        while (ManagementFactory.getThreadMXBean().getThreadCpuTime(worker.getId()) < WARM_UP_NANOS) Thread.sleep(20);
        System.out.println("ready");
        System.in.read();
    }
}
