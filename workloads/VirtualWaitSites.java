import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Virtual threads that wait in each way in turn, beside idle ones in the same executor. Prints the nanoseconds that
 * they spent in each method. Arguments: seconds, active threads, idle threads, and any of these words:
 *
 * <ul>
 * <li>requests: each round has a new thread.
 * <li>oldest: the active threads start before the idle ones.
 * <li>garbage: the main thread allocates, and collects now and then.
 * <li>attach: prints "ready", and begins after a line of input.
 * </ul>
 */
public final class VirtualWaitSites {
    private static final int THREADS_FOR_EACH_LOCK = 20;
    /** Before JDK 24, a thread in a monitor keeps its carrier. */
    private static final boolean USES_MONITORS =
            Integer.parseInt(System.getProperty("java.specification.version")) >= 24;
    private static final Map<String, LongAdder> NANOS = new ConcurrentHashMap<>();
    private static Executor threads;
    private static CountDownLatch finished;
    private static boolean hasThreadForEachRound;
    private static volatile long end;
    static volatile Object garbage;

    private final Socket socket;
    private final ReentrantLock lock;
    private final Account account;

    private static final class Account { }

    private interface Step {
        void run() throws Exception;
    }

    private VirtualWaitSites(Socket socket, ReentrantLock lock, Account account) {
        this.socket = socket;
        this.lock = lock;
        this.account = account;
    }

    private static int around(int millis) {
        return ThreadLocalRandom.current().nextInt(millis / 2, millis * 3 / 2 + 1);
    }

    private static void time(String name, Step step) {
        LongAdder sum = NANOS.computeIfAbsent(name, key -> new LongAdder());
        long start = System.nanoTime();
        try {
            step.run();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        sum.add(System.nanoTime() - start);
    }

    private void sleep() throws InterruptedException {
        Thread.sleep(around(100));
    }

    private void nap() throws InterruptedException {
        Thread.sleep(around(16));
    }

    private void park() {
        long until = System.nanoTime() + around(50) * 1_000_000L;
        while (System.nanoTime() < until) LockSupport.parkNanos(until - System.nanoTime());
    }

    private void read() throws IOException {
        socket.getOutputStream().write(around(70));
        socket.getInputStream().read();
    }

    private void lock() {
        lock.lock();
    }

    private void hold() throws InterruptedException {
        Thread.sleep(around(14));
    }

    private void enter() {
        synchronized (account) {
            time("hold", this::hold);
        }
    }

    private synchronized void await() throws InterruptedException {
        wait(around(30));
    }

    private void serve() {
        do {
            time("sleep", this::sleep);
            time("nap", this::nap);
            time("park", this::park);
            time("read", this::read);
            time("lock", this::lock);
            time("hold", this::hold);
            lock.unlock();
            if (USES_MONITORS) {
                time("await", this::await);
                time("enter", this::enter);
            }
        } while (!hasThreadForEachRound && System.nanoTime() < end);
        if (System.nanoTime() < end) threads.execute(this::serve);
        else finished.countDown();
    }

    private static void answer(Socket client) {
        try {
            for (int millis; (millis = client.getInputStream().read()) >= 0; client.getOutputStream().write(0)) {
                Thread.sleep(millis);
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** It has the stack of `sleep`, but for the method's name. */
    private static void idle() throws InterruptedException {
        Thread.sleep(Long.MAX_VALUE);
    }

    private static void startIdle(int count) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            threads.execute(() -> {
                started.countDown();
                time("idle", VirtualWaitSites::idle);
            });
        }
        started.await();
    }

    private static VirtualWaitSites[] connect(int count) throws IOException {
        VirtualWaitSites[] clients = new VirtualWaitSites[count];
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            for (int i = 0; i < count; i++) {
                Socket socket = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket accepted = server.accept();
                threads.execute(() -> answer(accepted));
                VirtualWaitSites other = i % THREADS_FOR_EACH_LOCK == 0 ? null : clients[i - 1];
                clients[i] = other == null ? new VirtualWaitSites(socket, new ReentrantLock(), new Account())
                        : new VirtualWaitSites(socket, other.lock, other.account);
            }
        }
        return clients;
    }

    private static void startAll(VirtualWaitSites[] clients, CountDownLatch begin) {
        for (VirtualWaitSites client : clients) {
            threads.execute(() -> {
                time("begin", begin::await);
                client.serve();
            });
        }
    }

    private static long processCpu() {
        return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getProcessCpuTime();
    }

    public static void main(String[] args) throws Exception {
        String words = String.join(" ", args);
        hasThreadForEachRound = words.contains("requests");
        threads = (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        VirtualWaitSites[] clients = connect(Integer.parseInt(args[1]));
        CountDownLatch begin = new CountDownLatch(1);
        if (words.contains("oldest")) startAll(clients, begin);
        startIdle(Integer.parseInt(args[2]));
        finished = new CountDownLatch(clients.length);
        if (words.contains("attach")) {
            System.out.println("ready");
            System.in.read();
        }
        long cpu = processCpu();
        long start = System.nanoTime();
        end = start + (long) (Double.parseDouble(args[0]) * 1e9);
        begin.countDown();
        if (!words.contains("oldest")) startAll(clients, begin);
        for (int i = 1; System.nanoTime() < end; i++) {
            Thread.sleep(words.contains("garbage") ? 10 : 100);
            if (words.contains("garbage")) garbage = new byte[100][4000];
            if (words.contains("garbage") && i % 60 == 0) System.gc();
        }
        finished.await();
        System.out.println("cpu=" + (processCpu() - cpu));
        System.out.println("wall=" + (System.nanoTime() - start));
        NANOS.forEach((name, sum) -> System.out.println(name + "=" + sum));
    }
}
