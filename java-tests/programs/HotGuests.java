import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * Runs many compiled copies of one class, each in a loader of its own, and checks their results. Once the file "go"
 * exists, it has one copy after another unloaded, and prints "done" when half are left. It runs until its standard
 * input ends.
 */
public final class HotGuests {
    private static final int COPIES = 16;
    private static final List<LongUnaryOperator> GUESTS = new ArrayList<>();

    /** Needs nothing from the class path, which its loader cannot see. */
    public static final class Guest implements LongUnaryOperator {
        static long step(long x) {
            return (x ^ x >>> 30) * 0xbf58476d1ce4e5b9L;
        }

        @Override
        public long applyAsLong(long x) {
            for (int i = 0; i < 2000; i++) x = step(x);
            return x;
        }
    }

    static LongUnaryOperator load() throws Exception {
        URL[] folder = {HotGuests.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(folder, null)) {
            return (LongUnaryOperator) loader.loadClass("HotGuests$Guest").getConstructor().newInstance();
        }
    }

    static void runAll(long expected) {
        for (LongUnaryOperator guest : GUESTS) {
            if (guest.applyAsLong(1) != expected) throw new AssertionError("a wrong result");
        }
    }

    public static void main(String[] args) throws Exception {
        long expected = new Guest().applyAsLong(1);
        for (int i = 0; i < COPIES; i++) GUESTS.add(load());
        for (int i = 0; i < 2000; i++) runAll(expected);
        System.out.println("ready");
        while (!new java.io.File("go").exists()) Burn.repeat(20, () -> runAll(expected));
        while (GUESTS.size() > COPIES / 2) {
            Burn.repeat(100, () -> runAll(expected));
            GUESTS.remove(0);
            System.gc();
        }
        System.out.println("done");
        System.in.read();
    }
}
