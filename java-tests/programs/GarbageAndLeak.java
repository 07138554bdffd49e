import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * In each of args[0] rounds, makes garbage of the kinds named in args[1], leaks a little, and waits for two
 * collections. Prints the bytes leaked, and the mean heap in use after those collections. With the property "timed", it
 * waits without allocating, so the collector must run on a timer. With "nonstop", it never waits, and requests full
 * collections between rounds and at the end.
 */
public final class GarbageAndLeak {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final List<Object> KEPT = new ArrayList<>();
    static final Object[] RECENT = new Object[20_000];
    static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();

    static volatile Object sink;
    static Node leaked;
    static int cursor;

    static final class Node {
        final long[] load = new long[30];
        Node other;
    }

    /** Makes rings of nodes, in which any node keeps a thousand others reachable. */
    static void rings() {
        for (int ring = 0; ring < 30; ring++) {
            Node first = new Node();
            Node last = first;
            for (int i = 0; i < 1000; i++) {
                last.other = new Node();
                last = last.other;
            }
            last.other = first;
            sink = first;
        }
    }

    /** As in a linked queue, any node keeps all later nodes reachable. */
    static void queue() {
        Node last = new Node();
        for (int i = 0; i < 30_000; i++) {
            last.other = new Node();
            last = last.other;
            sink = last;
        }
    }

    static void buffers() {
        for (int i = 0; i < 3; i++) sink = new byte[3_000_000];
    }

    /** Makes objects that live for several rounds, and so get promoted. */
    static void cache() {
        for (int i = 0; i < RECENT.length / 5; i++) RECENT[cursor++ % RECENT.length] = new Node();
    }

    static void leak(int largeBytes) {
        for (int i = 0; i < 2000; i++) {
            Node node = new Node();
            node.other = leaked;
            leaked = node;
        }
        KEPT.add(new byte[largeBytes]);
    }

    static long collections() {
        return COLLECTORS.stream().filter(bean -> !bean.getName().endsWith("Pauses"))
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static long heapAfterCollections() throws InterruptedException {
        for (long end = collections() + 2; collections() < end;) {
            if (Boolean.getBoolean("timed")) {
                Thread.sleep(2);
            } else {
                for (int i = 0; i < 50; i++) sink = new int[1000];
            }
        }
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    static long allocated() {
        return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    public static void main(String[] args) throws InterruptedException {
        int rounds = Integer.parseInt(args[0]);
        boolean isNonstop = Boolean.getBoolean("nonstop");
        long bytes = 0;
        long used = 0;
        for (int i = 0; i < 9000; i++) KEPT.add(new char[5000]);
        System.gc();
        for (int round = 0; round < rounds; round++) {
            if (args[1].contains("rings")) rings();
            if (args[1].contains("queue")) queue();
            if (args[1].contains("cache")) cache();
            bytes -= allocated();
            leak(round % 8 == 0 ? 3_000_000 : isNonstop ? 300_000 : 0);
            bytes += allocated();
            // This comes last: JDK 11 samples nothing in the rest of a TLAB after an object that did not fit in it.
            if (args[1].contains("buffers")) buffers();
            sink = null;
            if (!isNonstop) used += heapAfterCollections();
            if (isNonstop && round % 16 == 15) System.gc();
        }
        Arrays.fill(RECENT, null);
        for (int i = 0; isNonstop && i < 2; i++) System.gc();
        System.out.println("leak=" + bytes);
        System.out.println("heap=" + used / rounds);
    }
}
