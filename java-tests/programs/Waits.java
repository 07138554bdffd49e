import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts a thread for each kind of waiting named in args[1...], which runs the method of that name for args[0] ms.
 * Prints each thread's lifetime and CPU time.
 */
public final class Waits {
    static final Object monitor = new Object(), condition = new Object();
    static final AtomicInteger polls = new AtomicInteger(), interrupted = new AtomicInteger();
    static Socket reader;
    static volatile boolean over;

    static void read() throws Exception { Burn.sink += reader.getInputStream().read(); }

    static void park() { while (!over) LockSupport.park(); }

    static void sleep(long millis) throws Exception { Thread.sleep(millis); }

    static void await() throws Exception {
        synchronized (condition) {
            while (!over) condition.wait();
        }
    }

    static void enter() {
        synchronized (monitor) {
            Burn.sink++;
        }
    }

    static void poll(int millis) {
        polls.incrementAndGet();
        if (Native.pollInterrupted(millis)) interrupted.incrementAndGet();
    }

    /** Adds `millis` to the time that the calling thread has asked to be blocked for, and returns it. */
    static int ask(int millis) {
        ((TimedThread) Thread.currentThread()).askedNanos += millis * 1_000_000L;
        return millis;
    }

    static void compute() { while (!over) Burn.java(1); }

    static void computeAndSleep() throws Exception {
        while (!over) {
            Burn.java(1);
            sleep(ask(3));
        }
    }

    static void mostlyCompute() throws Exception {
        while (!over) {
            Burn.java(15);
            sleep(ask(1));
        }
    }

    static void computeAndPoll() {
        while (!over) {
            Burn.java(2);
            poll(ask(2));
        }
    }

    static Work.Step named(String name, int millis) {
        switch (name.replaceAll("\\d", "")) {
            case "read": return Waits::read;
            case "park": return Waits::park;
            case "sleep": return () -> sleep(millis);
            case "await": return Waits::await;
            case "enter": return Waits::enter;
            case "poll": return () -> poll(millis);
            case "compute": return Waits::compute;
            case "computeAndSleep": return Waits::computeAndSleep;
            case "computeAndPoll": return Waits::computeAndPoll;
            case "mostlyCompute": return Waits::mostlyCompute;
            default: throw new IllegalArgumentException(name);
        }
    }

    /**
     * Measures its own lifetime. After its last clock reading it neither prints nor allocates, since either could
     * block.
     */
    static final class TimedThread extends Thread {
        final Work.Step step;
        long nanos, cpuNanos, askedNanos;

        TimedThread(String name, Work.Step step) {
            super(name);
            this.step = step;
        }

        @Override
        public void run() {
            long start = System.nanoTime();
            try {
                step.run();
            } catch (Exception e) {
                e.printStackTrace();
                System.exit(1);
            }
            cpuNanos = Work.cpuNanos();
            nanos = System.nanoTime() - start;
        }
    }

    /** Loads the classes early, so that no thread waits for another to load them. */
    static void prepare() {
        Burn.java(1);
        poll(0);
    }

    static void report(List<TimedThread> threads) throws InterruptedException {
        for (TimedThread life : threads) life.join();
        for (TimedThread life : threads) {
            System.out.printf("%1$s_ns=%2$s%n%1$s_cpu_ns=%3$s%n%1$s_asked_ns=%4$s%n",
                    life.getName(), life.nanos, life.cpuNanos, life.askedNanos);
        }
        System.out.println("polls=" + polls + "\neintr=" + interrupted);
    }

    public static void main(String[] args) throws Exception {
        int millis = Integer.parseInt(args[0]);
        List<TimedThread> threads = new ArrayList<>();
        prepare();
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket writer = new Socket(server.getInetAddress(), server.getLocalPort())) {
            reader = server.accept();
            synchronized (monitor) {
                for (int i = 1; i < args.length; i++) threads.add(new TimedThread(args[i], named(args[i], millis)));
                threads.forEach(Thread::start);
                Thread.sleep(millis);
                over = true;
            }
            writer.getOutputStream().write(1);
        }
        threads.forEach(LockSupport::unpark);
        synchronized (condition) {
            condition.notifyAll();
        }
        report(threads);
    }
}
