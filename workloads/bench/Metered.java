import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.LongAdder;

/**
 * Runs the workload that args[0] names until its standard input is closed. For each line there, it prints the steps and
 * the process's CPU time so far, and then the line.
 */
public final class Metered {
    static final LongAdder STEPS = new LongAdder();

    static void repeat(Work.Step step) throws Exception {
        for (; ; STEPS.increment()) step.run();
    }

    static void work(String name) {
        try {
            if (name.equals("Jetty")) Server.main(new String[] {"1e6"});
            repeat(name.equals("H2") ? Sql.open("jdbc:h2:mem:x") : () -> Churn.descend(35));
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    public static void main(String[] args) throws Exception {
        new Thread(() -> work(args[0]), "work").start();
        com.sun.management.OperatingSystemMXBean system =
                (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            long steps = STEPS.sum() + Server.ROWS.sum();
            System.out.println("steps=" + steps + "\ncpu_ns=" + system.getProcessCpuTime() + "\n" + line);
        }
        System.exit(0);
    }
}
