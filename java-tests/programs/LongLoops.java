import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import sampler.Sampler;

/**
 * Turns on `calls` while threads are in long-running frames, and prints how often each class was retransformed. args[0]
 * names the scenario.
 */
public final class LongLoops {
    private static final String START = "file=recording.jfr,quiet,calls=LongLoops$*";
    private static final Semaphore ENTERED = new Semaphore(0);

    private static volatile long sink;
    private static volatile boolean isOver;

    /** Loops in a constructor, far below the top of the stack. */
    static final class Buried {
        Buried() {
            for (;;) descend(3000);
        }
    }

    /** Is called briefly many times, and then once for good. The short calls must not mislead the agent. */
    static final class Warm {
        static void spin(long passes) {
            if (passes < 0) ENTERED.release();
            for (long i = 0; i != passes; i++) sink++;
        }
    }

    /** Blocks before its loop, as a server does that waits for its first event. */
    static final class Waiting {
        static void serve() {
            rest();
            while (!isOver) sink++;
        }
    }

    /** Stays on the stack, but has already left its only loop. */
    static final class Launcher {
        static void launch(int preparations) {
            for (int i = 0; i < preparations; i++) sink++;
            rest();
        }
    }

    /** Is always on the stack, but its loops have constant bounds, so each call is short. */
    static final class Bounded {
        static void spin() {
            for (int i = 0; i < 40; i++) {
                for (int k = 0; k < 1000; k++) sink++;
            }
        }
    }

    /** Like Bounded, but the bound is an argument, so only observation shows that each call is short. */
    static final class Brief {
        static void spin(int passes) {
            for (int i = 0; i < passes; i++) sink++;
        }
    }

    static final class Later {
        static void serve(Semaphore events, Semaphore answers) {
            for (;;) {
                events.acquireUninterruptibly();
                handle();
                answers.release();
            }
        }

        static void handle() { sink++; }
    }

    static final class Bystander {
        static void handle() { sink++; }
    }

    /** A loop without an exit, which JDK 8's optimising compiler fails to compile. */
    static void spinForGood() {
        for (ENTERED.release();;) sink++;
    }

    static void spinWithCallee() {
        while (!isOver) {
            for (int i = 0; i < 1000; i++) Bystander.handle();
        }
    }

    static void awaitPasses(long count) throws InterruptedException {
        for (long end = sink + count; sink < end;) Thread.sleep(1);
    }

    static class Parent { }

    public static final class Child extends Parent {
        public Child() { }
    }

    static void rest() {
        ENTERED.release();
        while (!isOver) LockSupport.park();
    }

    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        else rest();
    }

    private static void enter(Work.Step body) throws InterruptedException {
        Hazards.start("looping", body);
        ENTERED.acquire();
    }

    private static void printVersions(Class<?>... types) {
        for (Class<?> type : types) System.out.println(type.getSimpleName() + "=" + HotSwap.version(type));
    }

    static void running() throws Exception {
        for (int i = 0; i < 20_000; i++) Warm.spin(10);
        enter(Buried::new);
        enter(() -> Warm.spin(-1));
        enter(Waiting::serve);
        enter(() -> Launcher.launch(3));
        enter(() -> {
            Bounded.spin();
            for (ENTERED.release();;) Bounded.spin();
        });
        enter(() -> {
            Brief.spin(1);
            for (ENTERED.release();; Brief.spin(20_001)) Brief.spin(20_000);
        });
        Sampler.start(START);
        printVersions(Buried.class, Warm.class, Waiting.class, Launcher.class, Bounded.class, Brief.class);
        Sampler.stop();
        System.out.println("restored=" + HotSwap.version(Bounded.class));
    }

    /** The class is loaded with counting code, and its loop begins afterwards. */
    static void later() throws Exception {
        Semaphore events = new Semaphore(0);
        Semaphore answers = new Semaphore(0);
        Work.Step event = () -> {
            events.release();
            answers.acquire();
        };
        Sampler.start("file=first.jfr,quiet,calls=LongLoops$Later.handle");
        Hazards.start("looping", () -> Later.serve(events, answers));
        event.run();
        Sampler.set("calls=LongLoops$Bystander");
        event.run();
        Sampler.set("calls=LongLoops$Later");
        event.run();
        Sampler.stop();
        System.out.println("emptied=" + HotSwap.version(Class.forName("java.lang.SamplerCalls")));
        event.run();
        Sampler.start(START);
        for (int i = 0; i < 5; i++) event.run();
        Sampler.stop();
        printVersions(Later.class);
    }

    /** The loop begins while its class is being retransformed. */
    static void meanwhile() throws Exception {
        Bystander.handle();
        Waiting.class.getDeclaredMethods();
        CountDownLatch go = new CountDownLatch(1);
        Hazards.start("looping", () -> {
            go.await();
            Waiting.serve();
        });
        HotSwap.duringChangeOf(Waiting.class, () -> {
            go.countDown();
            ENTERED.acquire();
        });
        Sampler.start(START);
        Bystander.handle();
        printVersions(Waiting.class);
    }

    /** With -Xbatch, a million passes take a loop through all tiers. */
    static void exitless() throws Exception {
        Bystander.handle();
        enter(LongLoops::spinForGood);
        awaitPasses(1_000_000);
        Sampler.start(START);
        printVersions(Bystander.class);
    }

    static void repeatedly() throws Exception {
        Hazards.start("looping", LongLoops::spinWithCallee);
        Sampler.start("file=off,quiet");
        for (int i = 0; i < 16; i++) {
            awaitPasses(1_000_000);
            Sampler.set(i % 2 == 0 ? "calls=LongLoops$Bystander" : "calls=off");
        }
    }

    /** The pattern is set after the class has been parsed, while the JVM looks for its superclass. */
    static void loading() throws Exception {
        URL[] folder = {LongLoops.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader(folder, null) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (name.endsWith("Parent")) Sampler.start("file=recording.jfr,quiet,calls=LongLoops$Child");
                return super.findClass(name);
            }
        };
        loader.loadClass("LongLoops$Child").getConstructor().newInstance();
    }

    static void virtual() throws Exception {
        Bystander.handle();
        Executor executor = (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        executor.execute(Buried::new);
        ENTERED.acquire();
        for (Runnable body : new Runnable[] {Waiting::serve, () -> Warm.spin(-1)}) {
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body);
            ENTERED.acquire();
        }
        Sampler.start(START);
        printVersions(Buried.class, Waiting.class, Warm.class, Bystander.class);
    }

    public static void main(String[] args) throws Exception {
        LongLoops.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
