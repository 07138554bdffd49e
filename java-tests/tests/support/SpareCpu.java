package tests.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Decides when the next test starts. One for each core may always run. Many tests mostly sleep, so more are started,
 * one at a time, while half a core is idle.
 */
public final class SpareCpu implements BeforeEachCallback, AfterEachCallback {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int MOST_RUNNING = 3 * CORES;
    private static final long WINDOW_MILLIS = 300;
    private static final long POLL_MILLIS = 10;
    private static final long MILLIS_PER_CLOCK_TICK = 10;

    private static final Lock TURN = new ReentrantLock(true);
    private static final AtomicInteger RUNNING = new AtomicInteger();

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        TURN.lock();
        try {
            for (boolean hasRoom = false; !hasRoom;) hasRoom = findsRoomInOneWindow();
        } finally {
            RUNNING.incrementAndGet();
            TURN.unlock();
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        RUNNING.decrementAndGet();
    }

    private static boolean findsRoomInOneWindow() throws Exception {
        long idle = idleMillis();
        for (long waited = 0; waited < WINDOW_MILLIS; waited += POLL_MILLIS) {
            if (RUNNING.get() < CORES) return true;
            Thread.sleep(POLL_MILLIS);
        }
        return RUNNING.get() < MOST_RUNNING && idleMillis() - idle >= WINDOW_MILLIS / 2;
    }

    private static long idleMillis() throws IOException {
        return Long.parseLong(Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +")[4]) * MILLIS_PER_CLOCK_TICK;
    }
}
