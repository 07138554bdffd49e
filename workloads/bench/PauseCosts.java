import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** For each line of its input, repeats one step for a while, and prints the process's CPU time for a step in us. */
public final class PauseCosts {
    private static final long ROUND_NANOS = 500_000_000;
    private static final Object TURN = new Object();
    private static final long[] IDS = {Thread.currentThread().getId(), Thread.currentThread().getId()};

    private static void passTurn() {
        synchronized (TURN) {
            TURN.notify();
            try {
                TURN.wait();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Returns how many steps that was. */
    private static int step(boolean waits) {
        if (waits) passTurn();
        else ManagementFactory.getThreadMXBean().getThreadInfo(IDS, 1);
        return waits ? 2 : 1;
    }

    public static void main(String[] args) throws Exception {
        OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        Thread partner = new Thread(() -> {
            while (true) passTurn();
        });
        partner.setDaemon(true);
        partner.start();
        while (partner.getState() != Thread.State.WAITING) Thread.yield();
        System.out.println("ready");
        for (int round = 0; System.in.read() >= 0; round++) {
            long steps = 0;
            long cpu = system.getProcessCpuTime();
            for (long end = System.nanoTime() + ROUND_NANOS; System.nanoTime() < end;) {
                steps += step(args[0].equals("wait"));
            }
            System.out.println("round " + round + ": " + (system.getProcessCpuTime() - cpu) / 1e3 / steps);
        }
    }
}
