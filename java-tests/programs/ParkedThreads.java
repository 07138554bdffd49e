import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Keeps 20 MB of arrays through two collections, parks args[0] threads, and idles until standard input is closed. */
public final class ParkedThreads {
    static final List<byte[]> RETAINED = new ArrayList<>();

    static void retain() {
        for (int i = 0; i < 20_000; i++) RETAINED.add(new byte[1000]);
    }

    static void park() {
        while (true) LockSupport.park();
    }

    public static void main(String[] args) throws IOException {
        retain();
        System.gc();
        System.gc();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Thread thread = new Thread(null, ParkedThreads::park, "parked-worker-of-a-large-pool-" + i, 256 << 10);
            thread.setDaemon(true);
            thread.start();
        }
        System.out.println("ready");
        System.in.read();
    }
}
