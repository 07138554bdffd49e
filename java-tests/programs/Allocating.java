import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import sampler.Tag;

/** Allocates at several sites in turn, and prints each site's bytes as the JVM counts them. One site leaks. */
@SuppressWarnings("try")
public final class Allocating {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final List<Object> LEAKED = new ArrayList<>(100_000);

    /** Loads Pair early. What class loading allocates stays alive, and would count as a leak of small(). */
    static volatile Object sink = new Pair();

    static final class Pair {
        long left;
        long right;
    }

    static void small() {
        for (int i = 0; i < 100_000; i++) sink = new Pair();
    }

    static void medium() {
        for (int i = 0; i < 100; i++) sink = new long[4000];
    }

    static void huge() {
        sink = new byte[3_000_000];
    }

    static void leak() {
        try (Tag.Scope scope = Tagged.ODD.enter()) {
            for (int i = 0; i < 1000; i++) LEAKED.add(new int[250]);
        }
    }

    public static void main(String[] args) {
        String[] names = {"small", "medium", "huge", "leak"};
        Runnable[] sites = {Allocating::small, Allocating::medium, Allocating::huge, Allocating::leak};
        long[] bytes = new long[sites.length];
        for (int round = 0; round < Integer.getInteger("rounds", 100); round++) {
            if (round % 100 == 0) LEAKED.clear();
            for (int i = 0; i < sites.length; i++) {
                bytes[i] -= THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
                sites[i].run();
                bytes[i] += THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
            }
        }
        for (int i = 0; i < sites.length; i++) System.out.println(names[i] + "=" + bytes[i]);
        sink = null;
        System.gc();
        System.gc();
    }
}
