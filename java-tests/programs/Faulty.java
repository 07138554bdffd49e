import java.io.UncheckedIOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import sampler.Counter;
import sampler.Gauge;
import sampler.Sampler;
import sampler.Tag;
import sampler.Unit;

/** Uses every feature while faults.c makes the agent's calls fail. The arguments are a scenario and the options. */
@SuppressWarnings("try")
public final class Faulty {
    enum Kind { HEAP, PAGES, WRITES, REGISTERS }

    private static final int THREADS = 3;
    private static final int STEPS = 40;
    private static final int NAMES = 64;
    private static final Lock LOCK = new ReentrantLock();
    private static final List<Object> KEPT = new ArrayList<>();
    private static long steps;
    private static int rounds;

    /** From now on, one call of this kind in `odds` fails, and so does the nth call. 0 turns either rule off. */
    static native void inject(int kind, int odds, int nth);

    static native long injected(int kind);

    static native long wildReads();

    static void failOneIn(int odds, Kind... kinds) {
        for (Kind kind : kinds) inject(kind.ordinal(), odds, 0);
    }

    static void step() {
        TreeMap<String, long[]> map = new TreeMap<>();
        for (int i = 0; i < 200; i++) map.put(Long.toHexString(Split.mix(i, 50)), new long[i]);
        synchronized (KEPT) {
            LOCK.lock();
            KEPT.add(map.firstEntry());
            steps++;
            LOCK.unlock();
            Thread.yield();
        }
    }

    static void work() {
        try (Tag.Scope scope = Tag.of("round " + rounds % NAMES).enter()) {
            for (int i = 0; i < STEPS; i++) step();
            Burn.repeat(3, Split::inNative);
            Counter.of("faulty.round" + rounds % NAMES).add(1);
        }
    }

    static void round() throws InterruptedException {
        rounds++;
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) (threads[i] = new Thread(Faulty::work, "worker")).start();
        for (Thread thread : threads) thread.join();
    }

    static boolean attempt(Runnable request) {
        try {
            request.run();
            return true;
        } catch (IllegalStateException | IllegalArgumentException | UncheckedIOException refusal) {
            return false;
        }
    }

    /** Starts recordings repeatedly. Fails each mmap of a start in turn, and then later and later mallocs. */
    static void starts(String options) {
        int refused = 0;
        for (Kind kind : new Kind[] {Kind.PAGES, Kind.HEAP}) {
            boolean hasFailed = true;
            for (int nth = 1; hasFailed; nth += kind == Kind.PAGES ? 1 : 1 + nth / 3) {
                long before = injected(kind.ordinal());
                inject(kind.ordinal(), 0, nth);
                boolean started = attempt(() -> Sampler.start(options));
                failOneIn(0, kind);
                hasFailed = injected(kind.ordinal()) > before;
                if (started) Sampler.stop();
                refused += started ? 0 : 1;
            }
        }
        System.out.println("refused=" + refused);
    }

    static void afterwards() {
        Burn.java(100);
    }

    /** Runs rounds until `enough` faults of the first kind have been injected, however slow the machine is. */
    static void runWithFaults(int odds, int enough, Kind... kinds) throws InterruptedException {
        int first = kinds[0].ordinal();
        failOneIn(odds, kinds);
        for (long end = injected(first) + enough; injected(first) < end;) {
            round();
            if (rounds % 4 != 0) continue;
            System.gc();
            attempt(() -> Sampler.dump(Paths.get("dump-" + rounds + ".jfr")));
            attempt(() -> Sampler.set(rounds % 8 == 0 ? "calls=Faulty" : "calls=Faulty+java.util.TreeMap"));
        }
        failOneIn(0, kinds);
    }

    public static void main(String[] args) throws Exception {
        System.out.println("began");
        Gauge.of("faulty.steps", Unit.EVENTS, () -> steps);
        if (args[0].equals("starts")) starts(args[1]);
        Sampler.start(args[1]);
        if (args[0].equals("allocations")) {
            runWithFaults(3, 60, Kind.HEAP, Kind.PAGES);
            runWithFaults(60, 60, Kind.HEAP, Kind.PAGES);
        } else if (args[0].equals("writes")) {
            runWithFaults(4, 60, Kind.WRITES);
        } else if (args[0].equals("registers")) {
            runWithFaults(1, 3000, Kind.REGISTERS);
        }
        Sampler.set("calls=off");
        Thread last = new Thread(Faulty::afterwards);
        last.start();
        last.join();
        Sampler.dump(Paths.get("dump.jfr"));
        Sampler.stop();
        System.out.println("lost_steps=" + ((long) rounds * THREADS * STEPS - steps));
        System.out.println("wild_reads=" + wildReads());
    }
}
