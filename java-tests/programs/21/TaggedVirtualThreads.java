import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import sampler.Counter;
import sampler.Tag;

/** Virtual threads that yield, half of them in a span whose number is their id. */
@SuppressWarnings("try")
public final class TaggedVirtualThreads {
    static final Counter STEPS = Counter.of("steps");

    static void steps() {
        for (int i = 0; i < 10; i++) {
            Tagged.sink += Split.mix(i, 10_000);
            STEPS.add(1);
            Thread.yield();
        }
    }

    static void inScope() {
        steps();
    }

    static void tagged() {
        try (Tag.Scope tag = Tagged.ODD.enter(); Tag.Scope span = Tagged.span(Thread.currentThread().threadId())) {
            inScope();
        }
    }

    static void bare() {
        steps();
    }

    public static void main(String[] args) {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 2000; i++) {
                threads.execute(TaggedVirtualThreads::tagged);
                threads.execute(TaggedVirtualThreads::bare);
            }
        }
        System.out.println("steps=" + STEPS.sum());
    }
}
