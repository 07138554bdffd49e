import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import sampler.Counter;
import sampler.Tag;

/** Times the API's calls in compiled code, in turns, on args[0] threads at once. Prints picoseconds a call. */
@SuppressWarnings("try")
public final class Costs {
    private static final int CALLS = 1_000_000;
    private static final int ROUNDS = 60;
    private static final Tag TAG = Tag.of("work");
    private static final Counter COUNTER = Counter.of("work.steps");
    private static final LongAdder ADDER = new LongAdder();
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /**
     * The JVM is told not to inline the steps, so nothing is hoisted out of the loop. Every step, also EMPTY, includes
     * the cost of one call.
     */
    private enum Step {
        EMPTY {
            @Override
            void step(int i) { }
        },
        TAGGED {
            @Override
            void step(int i) {
                try (Tag.Scope scope = TAG.enter()) {
                    return;
                }
            }
        },
        SPANNED {
            @Override
            void step(int i) {
                try (Tag.Scope scope = Tag.span(1, 2, i)) {
                    return;
                }
            }
        },
        COUNTED {
            @Override
            void step(int i) {
                COUNTER.add(1);
            }
        },
        ADDED {
            @Override
            void step(int i) {
                ADDER.add(1);
            }
        };

        abstract void step(int i);

        long picos() {
            long start = Work.cpuNanos();
            for (int i = 0; i < CALLS; i++) step(i);
            return (Work.cpuNanos() - start) * 1000 / CALLS;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        long[][] picos = new long[Step.values().length][ROUNDS];
        long[] bytes = new long[picos.length];
        for (int round = 0; round < ROUNDS; round++) {
            for (Step step : Step.values()) {
                LongAccumulator slowest = new LongAccumulator(Math::max, 0);
                Thread[] others = new Thread[Integer.parseInt(args[0]) - 1];
                Arrays.setAll(others, i -> new Thread(() -> slowest.accumulate(step.picos())));
                for (Thread other : others) other.start();
                long allocated = THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
                slowest.accumulate(step.picos());
                bytes[step.ordinal()] = THREADS.getThreadAllocatedBytes(Thread.currentThread().getId()) - allocated;
                for (Thread other : others) other.join();
                picos[step.ordinal()][round] = slowest.get();
            }
        }
        for (Step step : Step.values()) {
            Arrays.sort(picos[step.ordinal()]);
            System.out.println(step + "=" + picos[step.ordinal()][ROUNDS / 2]);
            System.out.println(step + "_bytes=" + bytes[step.ordinal()]);
        }
    }
}
