import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Leaks about 10 MB a second, and makes as much garbage, until its standard input is closed. A line there makes it use
 * the JVM's heap sampler as another agent would, and print the number of samples for 400 MB.
 */
public final class Hoarding {
    static final int MOST_LEAKED = 15_000;
    static final List<byte[]> HOARD = new ArrayList<>();
    static volatile Object sink;

    static native boolean takeHeapSampler();

    static native long heapSamples();

    static void leak() {
        if (HOARD.size() == MOST_LEAKED) HOARD.clear();
        HOARD.add(new byte[10_000]);
    }

    static void discard() {
        sink = new byte[10_000];
    }

    static void work() {
        for (; ; LockSupport.parkNanos(1_000_000)) {
            leak();
            discard();
        }
    }

    public static void main(String[] args) throws IOException {
        Steps.startDaemon("work", Hoarding::work);
        System.out.println("ready");
        if (new BufferedReader(new InputStreamReader(System.in)).readLine() == null) return;
        System.loadLibrary("other_agent");
        if (!takeHeapSampler()) System.exit(1);
        for (int i = 0; i < 4_000_000; i++) sink = new byte[88];
        System.out.println("samples=" + heapSamples());
    }
}
