import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import sampler.Counter;

/**
 * Creates counters, fills the heap, and prolongs the next GC pause. When its standard input ends, it frees the heap and
 * prints how many full collections happened while the heap was full. It then waits until the agent's JVM call thread is
 * attached, and computes a little. The property "room" is a number of small objects to leave room for.
 */
public final class FullHeap {
    private static final Counter[] COUNTERS = new Counter[50];

    static Object[] held;

    private static boolean hasJvmCallThread() {
        return Thread.getAllStackTraces().keySet().stream().anyMatch(each -> each.getName().equals("sampler-jvmcall"));
    }

    private static void fill() {
        try {
            while (true) held = new Object[] {held};
        } catch (OutOfMemoryError full) {
            return;
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("soak");
        for (int i = 0; i < COUNTERS.length; i++) (COUNTERS[i] = Counter.of("full.c" + i)).add(1000);
        GarbageCollectorMXBean old = ManagementFactory.getGarbageCollectorMXBeans().get(1);
        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        FileInputStream in = new FileInputStream(FileDescriptor.in);
        byte[] ready = "ready\n".getBytes("UTF-8");
        // Makes each call once now, while the heap still has room for linking it.
        out.write(ready, ready.length - 1, 1);
        in.read(ready, 0, 0);
        Soak.prolongNextPause(0);
        old.getCollectionCount();
        int room = Integer.getInteger("room", 0);
        for (int i = 0; i < 5; i++) fill();
        for (int i = 0; i < room; i++) held = (Object[]) held[0];
        long before = old.getCollectionCount();
        Soak.prolongNextPause(1000);
        out.write(ready, 0, ready.length);
        in.read(ready, 0, 1);
        long collections = old.getCollectionCount() - before;
        held = null;
        System.out.println("collections=" + collections);
        for (Counter counter : COUNTERS) counter.add(1);
        while (!hasJvmCallThread()) Thread.sleep(50);
        Thread.sleep(500);
        Burn.java(300);
    }
}
