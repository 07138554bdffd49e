import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import sampler.Sampler;
import sampler.Tag;

/** Makes calls whose number and durations it knows. The system property "scenario" says which. */
@SuppressWarnings("try")
public final class Timed {
    private static final long MILLI = 1_000_000;

    /** The methods to time. Those that return a long return how long they found themselves to take. */
    static class Api {
        Api() { }

        Api(int size) {
            this(size > 0 ? new StringBuilder(size > 1 ? "many" : "one") : null);
            if (size == 2) throw new IllegalArgumentException();
        }

        Api(Object name) { }

        static long steady(long nanos) {
            return spin(nanos);
        }

        static long spread(long nanos) {
            return spin(nanos);
        }

        static long twoPeaks(long nanos) {
            return nanos < MILLI ? spin(nanos) : rest(nanos);
        }

        static long handle(long nanos) {
            return nanos > 50 * MILLI ? fetch(nanos) : rest(nanos);
        }

        static void descend(int depth) {
            if (depth == 0) fetch(60 * MILLI);
            else descend(depth - 1);
        }

        static synchronized int divide(int by) {
            return 6 / by;
        }

        static int recover(int by) {
            try {
                return divide(by);
            } catch (ArithmeticException e) {
                return 0;
            }
        }

        static void overflow(int[] depth) {
            depth[0]++;
            overflow(depth);
        }

        static void hang(CountDownLatch begun, CountDownLatch end) {
            begun.countDown();
            await(end);
        }

        static int tiny(int x) {
            return x + 1;
        }
    }

    static long spin(long nanos) {
        for (long start = System.nanoTime(), passed;;) {
            passed = System.nanoTime() - start;
            if (passed >= nanos) return passed;
        }
    }

    static long rest(long nanos) {
        long start = System.nanoTime();
        for (long left = nanos; left > 0; left = start + nanos - System.nanoTime()) LockSupport.parkNanos(left);
        return System.nanoTime() - start;
    }

    static long fetch(long nanos) {
        return rest(nanos);
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Prints figures of the calls as measured just inside them and just outside. The truth lies between. */
    static void measure(String name, int calls, LongSupplier wanted, LongUnaryOperator method) {
        long[][] nanos = new long[2][calls];
        for (int i = 0; i < calls; i++) {
            long length = wanted.getAsLong();
            long start = System.nanoTime();
            nanos[0][i] = method.applyAsLong(length);
            nanos[1][i] = System.nanoTime() - start;
        }
        for (int side = 0; side < 2; side++) {
            String key = name + (side == 0 ? "_inside_" : "_outside_");
            Arrays.sort(nanos[side]);
            for (int percent : new int[] {50, 90, 99}) {
                System.out.println(key + "p" + percent + "=" + nanos[side][(calls * percent + 99) / 100 - 1]);
            }
            System.out.println(key + "max=" + nanos[side][calls - 1]);
            System.out.println(key + "total=" + Arrays.stream(nanos[side]).sum());
        }
    }

    static void distributions() {
        Random random = new Random(1);
        measure("steady", 2000, () -> 30_000, Api::steady);
        measure("spread", 1000, () -> (long) (5000 * Math.pow(100, random.nextDouble())), Api::spread);
        measure("twoPeaks", 300, () -> random.nextInt(20) == 0 ? 10 * MILLI : 100_000, Api::twoPeaks);
    }

    static void exceptions() {
        try {
            Api.divide(0);
        } catch (ArithmeticException e) {
            System.out.println("trace " + Arrays.toString(e.getStackTrace()));
        }
        for (int i = 0; i < 30_000; i++) {
            Api.recover(i % 3);
            try {
                new Api(i % 3);
            } catch (IllegalArgumentException expected) {
                continue;
            }
        }
        int[] depth = {0};
        for (int i = 0; i < 10; i++) {
            try {
                Api.overflow(depth);
            } catch (StackOverflowError e) {
                System.out.println("overflow in " + e.getStackTrace()[0].getClassName());
            }
        }
        System.out.println("depth=" + depth[0]);
    }

    static Thread hangUntil(CountDownLatch end) {
        CountDownLatch begun = new CountDownLatch(1);
        Thread thread = new Thread(() -> Api.hang(begun, end));
        thread.setDaemon(true);
        thread.start();
        await(begun);
        return thread;
    }

    static void shapes() throws InterruptedException {
        distributions();
        exceptions();
        hangUntil(new CountDownLatch(1));
        Counted.onThreads(4, () -> {
            for (int i = 0; i < 300; i++) ControlFlow.run();
        });
        for (int i = 0; i < 10; i++) Counted.onThreads(20, () -> tiny(10_000));
    }

    static void tiny(int calls) {
        for (int i = 0; i < calls; i++) Api.tiny(i);
    }

    /** Prints the time in calls of 100 ms or more, of which the last has a tag and a trace. */
    static void requests() {
        long slow = 0;
        for (int i = 1; i <= 160; i++) {
            try (Tag.Scope tag = i == 160 ? Tag.of("order").enter() : null;
                    Tag.Scope span = i == 160 ? Tag.span(0, 0xabc, 1) : null) {
                long nanos = Api.handle(i % 40 == 0 ? 300 * MILLI : MILLI);
                slow += nanos >= 100 * MILLI ? nanos : 0;
                if (i == 160) rest(200 * MILLI);
            }
        }
        System.out.println("slow=" + slow);
    }

    static void recursion() {
        long start = System.nanoTime();
        for (int i = 0; i < 5; i++) Api.descend(20);
        System.out.println("slow=" + (System.nanoTime() - start));
    }

    static void change() throws InterruptedException {
        tiny(100_000);
        CountDownLatch end = new CountDownLatch(1);
        Thread before = hangUntil(end);
        Sampler.start("file=recording.jfr,latency=Timed$Api+Rewritten+java.lang.Math.max+No.such");
        tiny(1000);
        Thread across = hangUntil(end);
        System.out.println("line_on=" + Rewritten.line() + "\nbytes_on=" + Rewritten.size());
        Sampler.set("calls=Timed$Api.tiny");
        tiny(200);
        end.countDown();
        before.join();
        across.join();
        Sampler.set("latency=off");
        tiny(30);
        System.out.println("line_off=" + Rewritten.line() + "\nbytes_off=" + Rewritten.size());
        Sampler.set("calls=off,latency=Timed$Api+Rewritten");
        tiny(4);
        end = new CountDownLatch(1);
        Thread outliving = hangUntil(end);
        Sampler.stop();
        System.out.println("bytes_stopped=" + Rewritten.size());
        Sampler.start("file=second.jfr,latency=Timed$Api");
        end.countDown();
        outliving.join();
        tiny(5);
    }

    /** Makes 1,000 calls for each line of the standard input. */
    static void onDemand() throws Exception {
        tiny(1);
        System.out.println("ready");
        for (int round = 1; System.in.read() >= 0; round++) {
            tiny(1000);
            Api.handle(60 * MILLI);
            System.out.println("round " + round);
        }
    }

    public static void main(String[] args) throws Exception {
        Timed.class.getDeclaredMethod(System.getProperty("scenario")).invoke(null);
    }
}
