import java.io.File;
import java.io.IOException;

/**
 * Idles until its standard input is closed. Whenever a file named "go" is in its working folder, it
 * works for 300 ms of CPU time and then removes the file. args[0], if any, names the working thread.
 */
public final class AttachTarget {
    /** As the system class loader, this keeps the JVM from ever finishing its start-up. */
    public static final class Stuck extends ClassLoader {
        public Stuck(ClassLoader parent) throws IOException {
            super(parent);
            System.out.println("ready");
            System.in.read();
        }
    }

    static void serve(long millis) {
        Burn.repeat(millis, () -> {
            Split.large();
            Split.roundTrip();
        });
    }

    static void work() {
        Work.cpuNanos();
        serve(20);
        System.out.println("ready");
        for (File order = new File("go"); ; java.util.concurrent.locks.LockSupport.parkNanos(5_000_000)) {
            if (!order.exists()) continue;
            serve(300);
            if (!order.delete()) System.exit(1);
        }
    }

    public static void main(String[] args) throws IOException {
        Thread thread = new Thread(AttachTarget::work, args.length > 0 ? args[0] : "work");
        thread.setDaemon(true);
        thread.start();
        System.in.read();
    }
}
