import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import sampler.Counter;

/**
 * Adds PerfData entries of its own, as JMX's remote agent does. args[0] names the scenario. Then it runs until its
 * standard input ends.
 */
public final class OwnEntries {
    static final int USED = 8;
    static final int OVERFLOW = 12;
    static final int ENTRY_COUNT = 28;
    static final int VARIABLE = 3;
    static final int NO_UNIT = 1;
    static final int STRING = 5;

    static Object perf;
    static Method createLong;
    static ByteBuffer memory;

    /**
     * Write-protects the page after the offset. The first thread to write there is held for a while: see own_entries.c.
     */
    static native void protectPageAfter(ByteBuffer all, int offset);

    /** How many threads have tried to write to that page. */
    static native int writers();

    static void connect() throws ReflectiveOperationException {
        boolean isJava8 = System.getProperty("java.version").startsWith("1.");
        perf = Class.forName(isJava8 ? "sun.misc.Perf" : "jdk.internal.perf.Perf").getMethod("getPerf").invoke(null);
        createLong = perf.getClass().getMethod("createLong", String.class, int.class, int.class, long.class);
        try {
            memory = (ByteBuffer) perf.getClass().getMethod("attach", int.class).invoke(perf, 0);
        } catch (NoSuchMethodException before21) {
            memory = (ByteBuffer) perf.getClass().getMethod("attach", int.class, String.class).invoke(perf, 0, "r");
        }
        memory.order(ByteOrder.nativeOrder());
    }

    /** Returns false if the JVM says that the name is taken. */
    static boolean add(String name, long value) {
        try {
            createLong.invoke(perf, name, VARIABLE, NO_UNIT, value);
            return true;
        } catch (InvocationTargetException taken) {
            return false;
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    static void awaitEntry(String name) {
        byte[] bytes;
        do {
            LockSupport.parkNanos(5_000_000);
            bytes = new byte[memory.getInt(USED)];
            memory.duplicate().get(bytes);
        } while (!new String(bytes, StandardCharsets.ISO_8859_1).contains(name + "\0"));
    }

    /** Counts the entries with the JDK's own management code, which reads up to the number of bytes in use. */
    static int countEntries() throws ReflectiveOperationException {
        Class<?> reader = Class.forName("sun.management.counter.perf.PerfInstrumentation");
        Object instance = reader.getConstructor(ByteBuffer.class).newInstance(memory.duplicate());
        return ((List<?>) reader.getMethod("getAllCounters").invoke(instance)).size();
    }

    /** Two threads add entries, while the agent keeps getting new counters and threads come and go. */
    static void race() throws Exception {
        Thread[] adders = new Thread[2];
        for (int i = 0; i < adders.length; i++) {
            int first = i;
            adders[i] = new Thread(() -> {
                for (int n = first; n < 2000; n += adders.length) {
                    add("own.n" + n, n);
                    if (n % 8 < 2) LockSupport.parkNanos(1_000_000);
                }
            });
            adders[i].start();
        }
        for (int n = 0; n < 200; n++) {
            Counter.of("shop.n" + n).add(n);
            new Thread(() -> { }).start();
            LockSupport.parkNanos(1_000_000);
        }
        for (Thread adder : adders) adder.join();
        Counter.of("shop.last");
        awaitEntry("shop.last");
    }

    /**
     * Holds a thread inside each of the JDK's two native methods that add an entry: once interpreted, once compiled.
     */
    static void hold() throws Exception {
        System.loadLibrary("own_entries");
        protectPageAfter(memory, memory.getInt(USED));
        perf.getClass().getMethod("createByteArray", String.class, int.class, int.class, byte[].class, int.class)
                .invoke(perf, "own.text", VARIABLE, STRING, new byte[1], 5000);
        System.out.println("interpreted=" + writers());
        awaitEntry("held.n0");

        for (int i = 0; i < 3000; i++) add("own.again", 0);
        protectPageAfter(memory, memory.getInt(USED));
        for (int n = 0; writers() == 0; n++) add("own.n" + n, n);
        System.out.println("compiled=" + writers());
        awaitEntry("held.n1");
    }

    static void overflow() {
        for (int n = 0; n < 1000; n++) Counter.of("shop.n" + n).add(n);
        while (memory.getInt(OVERFLOW) == 0) LockSupport.parkNanos(5_000_000);
        for (int n = 0; n < 100; n++) add("own.n" + n, n);
    }

    static void clash() {
        add("both.early", 7);
        Counter.of("both.early").add(1);
        Counter.of("both.late").add(1);
        awaitEntry("both.late");
        System.out.println("accepted=" + (add("both.late", 8) ? 1 : 0));
    }

    public static void main(String[] args) throws Exception {
        connect();
        awaitEntry("sampler.samples");
        if (args[0].equals("race")) race();
        if (args[0].equals("hold")) hold();
        if (args[0].equals("overflow")) overflow();
        if (args[0].equals("clash")) clash();
        System.out.println("ready");
        System.in.read();
        if (args[0].equals("race")) {
            System.out.println("found=" + countEntries() + "\ncounted=" + memory.getInt(ENTRY_COUNT));
        }
    }
}
