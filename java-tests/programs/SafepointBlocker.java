import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/**
 * Keeps the JVM from reaching a safepoint, in a loop that has no safepoint poll, until the first byte of the file
 * "release" is set. Then it allocates until the file "end" exists. harness.SafepointBlocker has the flags that it
 * needs. Until the release, a further thread waits for a monitor.
 */
public final class SafepointBlocker {
    private static final class Guard { }

    private static final Guard GUARD = new Guard();
    private static volatile int fence;
    private static volatile long rounds;
    private static volatile Object garbage;

    static void spin(ByteBuffer release, int limit) {
        for (int outer = 0; outer < limit; outer++) {
            int seen = 0;
            for (int inner = 0; inner < (limit >> 16) + 9; inner++) seen |= fence | release.get(0);
            rounds++;
            if (seen != 0) return;
        }
    }

    static void allocate() {
        garbage = new byte[4096];
    }

    static void enter() {
        synchronized (GUARD) {
            fence++;
        }
    }

    public static void main(String[] args) throws Exception {
        Path file = Files.write(Paths.get("release"), new byte[1]);
        ByteBuffer release = FileChannel.open(file).map(FileChannel.MapMode.READ_ONLY, 0, 1);
        for (int i = 0; i < 20_000; i++) spin(release, 9);
        long warm = rounds;
        synchronized (GUARD) {
            Thread waiter = new Thread(SafepointBlocker::enter, "waiter");
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            Thread.sleep(20); // The state changes a little before the thread blocks.
            new Thread(() -> spin(release, Integer.MAX_VALUE), "the thread that blocks safepoints").start();
            while (rounds < warm + 10) Thread.sleep(1);
            System.out.println("ready");
            System.gc();
        }
        System.out.println("released");
        while (!Files.exists(Paths.get("end"))) allocate();
    }
}
