import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import sampler.Counter;
import sampler.Gauge;
import sampler.Sampler;
import sampler.Tag;
import sampler.Unit;

/**
 * Runs all hazards until its standard input ends, and prints each one's steps so far. It also steers the recording:
 * args[0] has the options to start with, and the rest are changes. See harness.Soak.
 */
@SuppressWarnings("try")
public final class Soak {
    private static final Counter STEPS = Counter.of("soak.steps");
    private static final Path STORM = Paths.get("storm");
    private static final long LONGEST_REST = 3_000_000_000L;
    private static final int REST = Integer.getInteger("soak.rest");

    static native void countInC();

    /** The other side may have been first, or the machine busy. */
    private static void attempt(Runnable command) {
        try {
            command.run();
        } catch (IllegalStateException refusal) {
            if (!refusal.getMessage().matches(".*(under way|try again).*")) throw refusal;
        }
    }

    private static void steer(String[] args) throws Exception {
        attempt(() -> Sampler.set(args[ThreadLocalRandom.current().nextInt(1, args.length)]));
        attempt(() -> Sampler.dump(Paths.get("inside-dump.jfr")));
        if (Files.exists(STORM)) {
            for (int i = 0; i < 2; i++) {
                attempt(Sampler::stop);
                attempt(() -> Sampler.start(args[0]));
            }
            Files.delete(STORM);
        }
        Thread.sleep(100);
    }

    private static void runVirtualThreads(Method start) throws Exception {
        Thread[] threads = new Thread[4];
        Runnable task = Tag.carry(() -> {
            try (Tag.Scope span = Tag.span(3, 4, System.nanoTime())) {
                STEPS.add(Hazards.Changing.spin() & 1);
                Thread.yield();
                Hazards.contend();
                Burn.sink += Hazards.Changing.spin() + new byte[20_000].hashCode();
            }
        });
        for (int i = 0; i < threads.length; i++) threads[i] = (Thread) start.invoke(null, task);
        for (Thread thread : threads) thread.join();
    }

    /** A rest is in proportion to the step and the wait for a CPU, so a busy machine still has room for the agent. */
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
        steps.put("steer", () -> steer(args));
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
