import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A quiet server: args[1] threads, half parked and half blocked in poll(). Prints what they cost. */
public final class IdleThreads {
    static final AtomicInteger polls = new AtomicInteger(), interrupted = new AtomicInteger();

    static void parked() { while (true) LockSupport.park(); }

    static void polling(int millis) {
        while (true) {
            polls.incrementAndGet();
            if (Native.pollInterrupted(millis)) interrupted.incrementAndGet();
        }
    }

    static long processCpuNanos() {
        return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getProcessCpuTime();
    }

    /** args[2] is the timeout of each poll() in milliseconds. */
    public static void main(String[] args) throws Exception {
        int millis = Integer.parseInt(args[2]);
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            Thread thread = new Thread(i % 2 == 0 ? () -> polling(millis) : IdleThreads::parked, "idle-" + i);
            thread.setDaemon(true);
            thread.start();
        }
        Thread.sleep(1000);
        long start = processCpuNanos();
        Thread.sleep((long) (Double.parseDouble(args[0]) * 1000));
        System.out.println("process_cpu_ns=" + (processCpuNanos() - start));
        System.out.println("polls=" + polls);
        System.out.println("eintr=" + interrupted);
    }
}
