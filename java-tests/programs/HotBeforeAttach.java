import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Runs three inlined methods that cost 10, 30 and 60% on the thread "work", and prints "ready" once they are compiled.
 * Until its standard input ends, it then prints the thread's speed for each 100 ms of its CPU time. args[0] names the
 * loop: see work().
 */
public final class HotBeforeAttach {
    private static final long WARM_UP_NANOS = 400_000_000;
    private static final long STEP_NANOS = 100_000_000;
    private static final long ODD = 0xbf58476d1ce4e5b9L;
    private static volatile long passes;
    private static long sink = 1;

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
                case 0: x = (x ^ x >>> 30) * ODD; break;
                case 1000: x = 0; break;
                default: x = (x ^ x >>> 27) * 0xb6b7b8b9; break;
            }
        }
        sink = x;
    }

    static void loop(long count, int length) {
        long x = sink;
        for (long pass = 0; pass < count; pass++) {
            for (int i = 0; i < length; i++) x = sixty(thirty(ten(x)));
            passes++;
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
            default:
                for (Runnable body = kind.equals("plain") ? HotBeforeAttach::plain : HotBeforeAttach::returning; ;) {
                    body.run();
                    passes++;
                }
        }
    }

    static void report(Thread worker) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long lastPasses = 0;
        for (long last = 0; ; java.util.concurrent.locks.LockSupport.parkNanos(20_000_000)) {
            long cpu = threads.getThreadCpuTime(worker.getId());
            long done = passes;
            if (cpu - last < (last == 0 ? WARM_UP_NANOS : STEP_NANOS)) continue;
            System.out.print(last == 0 ? "ready\n" : "speed " + (done - lastPasses) * 1e9 / (cpu - last) + "\n");
            last = cpu;
            lastPasses = done;
        }
    }

    static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Thread worker = start("work", () -> work(args[0]));
        start("report", () -> report(worker));
        System.in.read();
    }
}
