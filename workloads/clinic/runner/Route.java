package clinic;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Open-loop load on one path: requests arrive at random at a fixed mean rate, however slow the answers are. */
final class Route {
    /** A request that arrives while this many are unanswered is not sent. */
    static final int MOST_IN_FLIGHT = 24;

    private final String url;
    private final int rate;
    private final Semaphore inFlight = new Semaphore(MOST_IN_FLIGHT);
    private final Executor senders = Executors.newCachedThreadPool();
    private final Queue<Long> latencies = new ConcurrentLinkedQueue<>();
    private final AtomicLong failures = new AtomicLong();

    /** Takes PATH=REQUESTS_PER_SECOND. */
    Route(int port, String load) {
        String[] parts = load.split("=");
        url = "http://127.0.0.1:" + port + parts[0];
        rate = Integer.parseInt(parts[1]);
    }

    /** Never returns. */
    void offer() {
        Random random = new Random(url.substring(url.lastIndexOf('/')).hashCode());
        long next = System.nanoTime();
        while (true) {
            next += (long) (random.nextExponential() * 1e9 / rate);
            while (next > System.nanoTime()) LockSupport.parkNanos(next - System.nanoTime());
            long due = next;
            int id = random.nextInt(1_000_000);
            if (!inFlight.tryAcquire()) continue;
            senders.execute(() -> {
                get(id);
                latencies.add(System.nanoTime() - due);
                inFlight.release();
            });
        }
    }

    /** Sends the requests of that many seconds one after another, or as many as it can until it is interrupted. */
    void warmUp(int seconds) {
        for (int id = 0; id < seconds * rate && !Thread.interrupted(); id++) get(id);
    }

    /** Returns the answer, or counts a failure and returns "". */
    String get(int id) {
        try (InputStream body = URI.create(url + "?id=" + id).toURL().openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            if (failures.getAndIncrement() == 0) e.printStackTrace();
            return "";
        }
    }

    long failures() {
        return failures.get();
    }

    /** The nanoseconds that each request took since the last call, in ascending order. */
    List<Long> takeLatencies() {
        return Stream.generate(latencies::poll).takeWhile(nanos -> nanos != null).sorted().toList();
    }
}
