import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import sampler.Counter;
import sampler.Gauge;
import sampler.Sampler;
import sampler.Tag;
import sampler.Unit;

/**
 * Runs all hazards until its standard input ends, and keeps printing each one's number of steps. It also controls the
 * recording: args[0] has the options to start with, and the other arguments are changes to make. See harness.Soak.
 */
@SuppressWarnings("try")
public final class Soak {
    private static final Counter STEPS = Counter.of("soak.steps");
    private static final ReentrantLock VIRTUAL_LOCK = new ReentrantLock();
    private static final Path RESTART_REQUEST = Paths.get("restart");
    private static final long LONGEST_REST = 3_000_000_000L;
    private static final int REST = Integer.getInteger("soak.rest");
    private static final long BETWEEN_STALLS = 20_000_000_000L;

    private static long nextStall = System.nanoTime();
    private static int entries;

    /** This class is loaded while calls are counted and loops for good, so the agent must never retransform it. */
    private static final class EventLoop {
        static void run() {
            for (;;) LockSupport.parkNanos(50_000_000);
        }

        static void check() {
            if (HotSwap.version(EventLoop.class) != 0) throw new IllegalStateException("an event loop was replaced");
        }
    }

    static native void countInC();

    /** Makes the next pause of the collector last that long. */
    static native void prolongNextPause(int millis);

    /** Causes a GC pause that is longer than the agent waits for the JVM, so that commands meet a stuck JVM. */
    private static void stallNowAndThen() {
        if (System.nanoTime() < nextStall) return;
        prolongNextPause(1500);
        System.gc();
        nextStall = System.nanoTime() + BETWEEN_STALLS;
    }

    private static void reportCrashesForAWhile() throws InterruptedException {
        Runtimes.installReporter(false);
        for (int i = 0; i < 5; i++) {
            Runtimes.reporterStep();
            Runtimes.faultInJvm();
            Thread.sleep(2);
        }
        Runtimes.removeReporter();
    }

    /**
     * Checks that no descriptor of the agent is in the application's table. Closing all unknown descriptors, as a
     * daemon would, is not possible here: it would harm the other hazards.
     */
    private static void lookForDescriptorsOfAgent() throws IOException {
        for (File entry : new File("/proc/self/fd").listFiles()) {
            try {
                String target = Files.readSymbolicLink(entry.toPath()).toString();
                if (target.matches(".*(\\.jfr|/stream|/task(/.*)?|perf_event.*)")) {
                    throw new IllegalStateException(target);
                }
            } catch (NoSuchFileException closed) {
                continue;
            }
        }
    }

    /** Each call searches the JVM's list of PerfData entries, and the first 300 also add to it. */
    private static void addPerfData() throws ReflectiveOperationException {
        if (entries == 0) OwnEntries.connect();
        try {
            OwnEntries.createLong.invoke(OwnEntries.perf, "soak.own" + Math.min(entries++, 300), 3, 1, 0L);
        } catch (InvocationTargetException e) {
            if (!(e.getCause() instanceof IllegalArgumentException)) throw e;
        }
    }

    /** Ignores two refusals: the harness may have started or stopped first, and the machine may be busy. */
    private static void attempt(Runnable command) {
        try {
            command.run();
        } catch (IllegalStateException refusal) {
            if (!refusal.getMessage().matches(".*(under way|try again).*")) throw refusal;
        }
    }

    private static void control(String[] args) throws Exception {
        attempt(() -> Sampler.set(args[ThreadLocalRandom.current().nextInt(1, args.length)]));
        attempt(() -> Sampler.dump(Paths.get("inside-dump.jfr")));
        if (Files.exists(RESTART_REQUEST)) {
            for (int i = 0; i < 2; i++) {
                attempt(Sampler::stop);
                attempt(() -> Sampler.start(args[0]));
            }
            Files.delete(RESTART_REQUEST);
        }
        Thread.sleep(100);
    }

    private static void runVirtualThreads(Method start) throws Exception {
        Thread[] threads = new Thread[4];
        Runnable task = Tag.carry(() -> {
            try (Tag.Scope span = Tag.span(3, 4, System.nanoTime())) {
                STEPS.add(Hazards.Changing.spin() & 1);
                Thread.yield();
                VIRTUAL_LOCK.lock();
                LockSupport.parkNanos(1_000_000);
                VIRTUAL_LOCK.unlock();
                Hazards.contend();
                Burn.sink += Hazards.Changing.spin() + new byte[20_000].hashCode();
            }
        });
        for (int i = 0; i < threads.length; i++) threads[i] = (Thread) start.invoke(null, task);
        for (Thread thread : threads) thread.join();
    }

    /**
     * Repeats the step, and rests after each. The rest is proportional to the time of the step plus any wait for a CPU,
     * so that a busy machine still has room for the agent.
     */
    private static void repeat(Tag tag, Work.Step step, AtomicLong count) throws Exception {
        for (long due = System.nanoTime();;) {
            try (Tag.Scope scope = tag.enter(); Tag.Scope span = Tag.span(1, 2, count.get())) {
                step.run();
            }
            STEPS.add(1);
            count.incrementAndGet();
            long now = System.nanoTime();
            due = now + Math.min(10_000_000 + REST * (now - due), LONGEST_REST);
            while (System.nanoTime() < due) LockSupport.parkNanos(due - System.nanoTime());
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("soak");
        Map<String, Work.Step> steps = new LinkedHashMap<>(Hazards.ALL);
        steps.put("countInC", Soak::countInC);
        steps.put("countBriefly", () -> Hazards.churn(Tag.carry(() -> STEPS.add(1))));
        steps.put("descriptors", Soak::lookForDescriptorsOfAgent);
        Hazards.start("event loop", EventLoop::run);
        steps.put("eventLoop", EventLoop::check);
        steps.put("perfData", Soak::addPerfData);
        steps.put("stall", Soak::stallNowAndThen);
        System.loadLibrary("reporter");
        if (Boolean.getBoolean("soak.go")) {
            System.loadLibrary("runtimes");
            Runtimes.goStep();
            steps.put("go", Runtimes::goStep);
        }
        steps.put("reporter", Soak::reportCrashesForAWhile);
        steps.put("control", () -> control(args));
        for (Method method : Thread.class.getMethods()) {
            boolean isFinal = !System.getProperty("java.specification.version").matches("19|20");
            if (isFinal && method.getName().equals("startVirtualThread")) {
                steps.put("virtual", () -> runVirtualThreads(method));
            }
        }
        Map<String, AtomicLong> counts = new LinkedHashMap<>();
        steps.forEach((name, step) -> {
            AtomicLong count = new AtomicLong();
            counts.put(name, count);
            Gauge.of("soak." + name, Unit.EVENTS, count::get);
            Hazards.start(name, () -> repeat(Tag.of(name), step, count));
        });
        Hazards.start("progress", () -> {
            for (;; Thread.sleep(250)) System.out.println(Hazards.mallocated() + " " + counts);
        });
        Burn.sink += System.in.read();
    }
}
