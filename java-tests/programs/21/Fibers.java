import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Starts args[0] virtual threads. Each descends 20 to 400 frames, sleeps, so that the JVM moves those
 * frames to the heap, and computes. Its name is "even-FRAMES" or "odd-FRAMES", after its entry method.
 */
public final class Fibers {
    static volatile Object kept;
    static long sink;

    static void even(int frames) { descend(frames); }

    static void odd(int frames) { descend(frames); }

    static void descend(int frames) {
        if (frames > 1) {
            descend(frames - 1);
            return;
        }
        for (int i = 0; i < 2; i++) {
            pause();
            compute();
        }
    }

    static void pause() {
        try {
            Thread.sleep(5);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The garbage has the collector move the frames of the threads that sleep. */
    static void compute() {
        kept = new byte[16_000];
        sink += Split.mix(sink, 20_000);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            int frames = random.nextInt(20, 401);
            threads.add(i % 2 == 0 ? Thread.ofVirtual().name("even-" + frames).start(() -> even(frames))
                    : Thread.ofVirtual().name("odd-" + frames).start(() -> odd(frames)));
        }
        for (Thread thread : threads) thread.join();
    }
}
