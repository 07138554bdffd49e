import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Has the ailment args[0] for args[1] seconds, beside an idle pool. */
public final class Ailing {
    static final List<byte[]> KEPT = new ArrayList<>();
    static volatile Object sink;

    static void callBackend(int millis, boolean allocates) throws InterruptedException {
        sink = allocates ? new byte[64] : null;
        Thread.sleep(millis);
    }

    static void handle(int millis, boolean allocates) throws InterruptedException {
        callBackend(millis, allocates);
    }

    /** Waits follow one another in the same place, so every poll finds the same stack. */
    static void serve(ExecutorService pool, int millis, boolean allocates) {
        for (int i = 0; i < 2; i++) {
            pool.submit(() -> {
                while (true) {
                    handle(millis, allocates);
                }
            });
        }
    }

    static void remember() {
        KEPT.add(new byte[32 << 10]);
    }

    static void discard() {
        for (int i = 0; i < 100; i++) {
            sink = new byte[2 << 10];
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(6);
        for (int i = 0; i < 6; i++) {
            pool.execute(() -> { });
        }
        String[] ailment = args[0].split(":");
        if (ailment[0].startsWith("waits")) {
            serve(pool, Integer.parseInt(ailment[1]), ailment[0].endsWith("allocating"));
        }
        for (int round = 0; round < Integer.parseInt(args[1]) * 100; round++) {
            if (ailment[0].equals("leak")) {
                remember();
            }
            discard();
            Thread.sleep(10);
        }
        System.exit(0);
    }
}
