import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Many virtual threads that sleep for ever, and one that does so on its carrier. Prints "ready" once all do. */
public final class IdleAndPinned {
    private static final int IDLE = 5000;
    private static final CountDownLatch STARTED = new CountDownLatch(IDLE);

    private static final class Settings {
        static {
            System.out.println("ready");
            rest();
        }

        static void load() { }
    }

    private static void rest() {
        STARTED.countDown();
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** This deep in a task, only its length tells that the wait is an idle one. */
    private static void idle() {
        rest();
    }

    public static void main(String[] args) throws Exception {
        Executor threads = Executors.newVirtualThreadPerTaskExecutor();
        for (int i = 0; i < IDLE; i++) threads.execute(IdleAndPinned::idle);
        STARTED.await();
        threads.execute(() -> Settings.load());
        System.in.read();
    }
}
