import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import sampler.Constant;
import sampler.Counter;
import sampler.Gauge;
import sampler.Tag;
import sampler.Unit;
import sampler.Variable;

/** Creates a metric of each kind, and runs until its standard input ends. args[0], if any, names an extra scenario. */
public final class Metrics {
    static final Counter HITS = Counter.of("shop.cache.hits");

    static void awaitEnd() {
        try {
            System.in.read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static long hang() {
        while (true) LockSupport.park();
    }

    /** Threads start, add to a counter and end, while this thread keeps reading the sum. */
    static void churn() throws InterruptedException {
        Counter churned = Counter.of("shop.churned");
        Thread starter = new Thread(() -> {
            for (int i = 0; i < 2000; i++) {
                new Thread(() -> {
                    for (int k = 0; k < 1000; k++) churned.add(1);
                }).start();
            }
        });
        starter.start();
        long setbacks = 0;
        for (long last = 0; last < 2_000_000; Thread.yield()) {
            long sum = churned.sum();
            if (sum < last) setbacks++;
            last = sum;
        }
        starter.join();
        System.out.println("setbacks=" + setbacks + "\nchurned=" + churned.sum());
    }

    static WeakReference<ClassLoader> countOnThreadWithLoader() throws InterruptedException {
        Thread thread = new Thread(() -> Counter.of("shop.once").add(1));
        thread.setContextClassLoader(new ClassLoader() { });
        thread.start();
        thread.join();
        return new WeakReference<>(thread.getContextClassLoader());
    }

    static void leave() throws InterruptedException {
        WeakReference<ClassLoader> loader = countOnThreadWithLoader();
        for (int i = 0; i < 100 && loader.get() != null; i++) System.gc();
        System.out.println("kept=" + (loader.get() == null ? 0 : 1) + "\nonce=" + Counter.of("shop.once").sum());
    }

    static void refuse(Runnable attempt) {
        try {
            attempt.run();
            System.out.println("accepted");
        } catch (IllegalArgumentException e) {
            System.out.println("refused " + e.getMessage());
        }
    }

    static void misname() {
        for (String name : new String[] {"", "two words", "a..b", "sun.gc.mine", "sampler.x", "line\nbreak", null}) {
            refuse(() -> Counter.of(name));
        }
        refuse(() -> Variable.of("shop.cache.hits"));
        refuse(() -> Counter.of("shop.cache.hits", Unit.BYTES));
        refuse(() -> Constant.of("shop.build", "other"));
        refuse(() -> Gauge.of("shop.queue", Unit.EVENTS, () -> 0));
        refuse(() -> Variable.of("shop.phase").set(1));
        refuse(() -> HITS.add(-1));
        refuse(() -> Tag.of("line\nbreak"));
    }

    public static void main(String[] args) throws Exception {
        String more = args.length > 0 ? args[0] : "";
        if (more.equals("trouble")) {
            Gauge.of("shop.hangs", Unit.NONE, Metrics::hang);
            Gauge.of("shop.throws", Unit.NONE, () -> Long.parseLong("no"));
        }
        Constant.of("shop.build", "4f2a \u00e9");
        Constant.of("shop.limit", Unit.BYTES, 4096);
        Variable.of("shop.phase").set("warm-up");
        Variable.of("shop.level").set(-3);
        Gauge earlier = Gauge.of("shop.queue", Unit.EVENTS, () -> 17);
        earlier.close();
        Gauge.of("shop.queue", Unit.EVENTS, () -> 17);
        earlier.close();
        Gauge.of("shop.reads", Unit.EVENTS, new AtomicLong()::incrementAndGet);
        for (int i = 0; more.equals("many") && i < 1000; i++) Counter.of("many.n" + i).add(i);
        if (more.equals("leave")) leave();
        if (more.equals("churn")) churn();
        if (more.equals("misname")) misname();

        HITS.add(100);
        Thread ended = new Thread(() -> HITS.add(20));
        ended.start();
        ended.join();
        CountDownLatch added = new CountDownLatch(1);
        Thread staying = new Thread(() -> {
            HITS.add(3);
            added.countDown();
            hang();
        }, "staying");
        staying.setDaemon(true);
        staying.start();
        added.await();
        System.out.println("hits=" + HITS.sum() + "\nready");
        awaitEnd();
        Variable.of("shop.phase").set("done");
    }
}
