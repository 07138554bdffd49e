import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Virtual threads that change carriers between calls. */
public final class CountedVirtualThreads {
    static void steps() {
        for (int i = 0; i < 20; i++) {
            Counted.spin(1000);
            Thread.yield();
        }
    }

    public static void main(String[] args) {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 3000; i++) threads.execute(CountedVirtualThreads::steps);
        }
    }
}
