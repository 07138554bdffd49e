package com.example.platform;

import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes named threads. */
public final class Threads {
    private Threads() { }

    public static ThreadFactory named(String prefix) {
        AtomicInteger count = new AtomicInteger();
        return task -> new Thread(task, prefix + "-" + count.incrementAndGet());
    }

    public static void every(long millis, String name, Runnable job) {
        Executors.newSingleThreadScheduledExecutor(named(name))
                .scheduleWithFixedDelay(job, millis, millis, TimeUnit.MILLISECONDS);
    }
}
