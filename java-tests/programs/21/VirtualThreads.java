import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Starts args[0] virtual threads. Each descends 20 to 400 frames, sleeps, so that the JVM moves those frames to the
 * heap, and computes. A thread enters through even() or odd(), depending on its number of frames, and is named
 * "virtual-FRAMES". Prints ID=FRAMES for each.
 *
 * <p>With the property "native", they also compute in a native method, which goes on during a pause, and a further
 * thread asks for one full collection after another.
 */
public final class VirtualThreads {
    static final boolean IS_NATIVE = Boolean.getBoolean("native");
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

    /** The garbage makes the collector move the stack chunks of the sleeping threads. */
    static void compute() {
        kept = new byte[16_000];
        sink += Split.mix(sink, 20_000);
        if (IS_NATIVE) sink += Native.burn(500_000);
    }

    static void collect() {
        while (true) {
            System.gc();
            pause();
        }
    }

    public static void main(String[] args) throws Exception {
        if (IS_NATIVE) Thread.ofPlatform().daemon().start(VirtualThreads::collect);
        Random random = new Random(1);
        List<Thread> threads = new ArrayList<>();
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            int frames = random.nextInt(20, 401);
            Runnable task = frames % 2 == 0 ? () -> even(frames) : () -> odd(frames);
            Thread thread = Thread.ofVirtual().name("virtual-" + frames).start(task);
            threads.add(thread);
            lines.append(thread.threadId()).append('=').append(frames).append('\n');
        }
        for (Thread thread : threads) thread.join();
        System.out.print(lines);
    }
}
