import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import sampler.Sampler;

/** Competes with the agent for signals, timers, descriptors and other limited resources. args[0] names the scenario. */
public final class SharedResources {
    private static final int STARTERS = 50;

    static native void handle();

    static native void tick();

    static native long ticks(boolean own);

    static native int makeTimers(int wanted);

    static native void crash(long address);

    static void measured() {
        long start = Work.cpuNanos();
        Burn.java(400);
        System.out.println("cpu_ns=" + (Work.cpuNanos() - start));
    }

    private static void tickAndWork() {
        tick();
        measured();
        System.out.println("own=" + ticks(true) + "\nothers=" + ticks(false));
    }

    private static void comeFirst() {
        handle();
        ApiControl.attempt(() -> Sampler.start("signal=SIGURG,file=off"));
        Sampler.start("interval=4ms,file=recording.jfr");
        tickAndWork();
    }

    private static void comeSecond() throws Exception {
        handle();
        while (new String(Files.readAllBytes(Paths.get("/proc/self/timers"))).contains("signal: 23/")) Thread.sleep(10);
        // Sampler.set returns only once the agent has moved all its timers to another signal.
        Sampler.set("interval=4ms");
        tickAndWork();
    }

    private static void idle(CountDownLatch started) {
        started.countDown();
        while (true) LockSupport.park();
    }

    /**
     * Starts many threads, then opens files and creates timers. The first 60 timers stand for those of the user's other
     * processes.
     */
    private static void startManyThreads(int threads) throws Exception {
        int timers = makeTimers(60);
        CountDownLatch started = new CountDownLatch(threads);
        // Thread.start waits for the new thread to get a CPU, so many threads do the starting in parallel.
        for (int i = 0; i < STARTERS; i++) {
            Hazards.start("starter", () -> {
                Burn.java(20);
                for (int left = threads / STARTERS; left > 0; left--) {
                    Hazards.start("idle", () -> idle(started));
                }
                while (true) LockSupport.park();
            });
        }
        started.await();
        for (int i = 0; i < 25; i++) Hazards.churn(() -> Burn.sink++);
        List<FileInputStream> files = new ArrayList<>();
        while (files.size() < 40) files.add(new FileInputStream("/dev/null"));
        System.out.println("timers=" + (timers + makeTimers(90)));
        measured();
        for (FileInputStream file : files) file.close();
    }

    private static void startJvm() throws Exception {
        new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp", System.getProperty("java.class.path"),
                "BusyThreads", "200", "child").inheritIO().start().waitFor();
        measured();
    }

    /** Two threads compute, and two are mostly in the kernel. */
    private static void share() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (String name : new String[] {"user1", "user2", "kernel1", "kernel2"}) {
            threads.add(Hazards.start(name, () -> {
                byte[] bytes = new byte[8192];
                try (FileInputStream random = new FileInputStream("/dev/urandom")) {
                    Burn.repeat(400, () -> {
                        try {
                            Burn.sink += name.startsWith("user") ? Split.mix(1, 200_000) : random.read(bytes);
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    });
                }
                System.out.println(name + "=" + Work.cpuNanos());
            }));
        }
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("shared_resources");
        Work.cpuNanos(); // The first call is slow, so it is made early.
        switch (args[0]) {
            case "first":
                comeFirst();
                break;
            case "second":
                comeSecond();
                break;
            case "unhandled":
                tickAndWork();
                break;
            case "manyThreads":
                startManyThreads(Integer.parseInt(args[1]));
                break;
            case "parent":
                startJvm();
                break;
            case "share":
                share();
                break;
            case "crash":
                measured();
                Burn.sink += System.in.read();
                crash(8);
                break;
            default:
                measured();
        }
    }
}
