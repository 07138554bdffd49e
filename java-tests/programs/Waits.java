import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Has a thread spend args[0] ms in each of the ways named in args[1...]. Each is named after its
 * method. Prints each one's lifetime and CPU time.
 */
public final class Waits {
    static final Object monitor = new Object(), condition = new Object();
    static final AtomicInteger polls = new AtomicInteger(), interrupted = new AtomicInteger();
    static final Queue<String> results = new ConcurrentLinkedQueue<>();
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

    static void compute() { while (!over) Burn.java(1); }

    static void computeAndSleep() throws Exception {
        while (!over) {
            Burn.java(1);
            sleep(3);
        }
    }

    static void computeAndPoll() {
        while (!over) {
            Burn.java(2);
            poll(2);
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
            default: throw new IllegalArgumentException(name);
        }
    }

    static void live(Work.Step step) {
        long start = System.nanoTime();
        try {
            step.run();
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
        String name = Thread.currentThread().getName();
        results.add(name + "_cpu_ns=" + Work.cpuNanos() + "\n" + name + "_ns=" + (System.nanoTime() - start));
    }

    /** Threads that printed for themselves would wait for one another after they had read the clock. */
    static void report(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
        System.out.println(String.join("\n", results) + "\npolls=" + polls + "\neintr=" + interrupted);
    }

    public static void main(String[] args) throws Exception {
        int millis = Integer.parseInt(args[0]);
        List<Thread> threads = new ArrayList<>();
        // Classes are loaded here, so that no thread waits for another to do it.
        Burn.java(1);
        poll(0);
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket writer = new Socket(server.getInetAddress(), server.getLocalPort())) {
            reader = server.accept();
            synchronized (monitor) {
                for (int i = 1; i < args.length; i++) {
                    Work.Step step = named(args[i], millis);
                    threads.add(new Thread(() -> live(step), args[i]));
                }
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
