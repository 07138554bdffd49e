package com.example.tracking;

import com.example.platform.JdkServer;
import com.example.platform.SampleData;
import com.example.platform.Threads;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Tells where vehicles are. A watchdog looks out for workers that hang. */
public final class TrackingApplication {
    private TrackingApplication() { }

    public static void main(String[] args) throws Exception {
        ThreadPoolExecutor workers = new ThreadPoolExecutor(200, 200, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(),
                Threads.named("locator"));
        workers.prestartAllCoreThreads();
        Watchdog watchdog = new Watchdog(workers);
        Threads.every(10, "watchdog", watchdog::check);
        JdkServer.run(Map.of(
                "/position", id -> workers.submit(() -> SampleData.sentence(id, 20)).get(),
                "/hanging", id -> watchdog.hanging()));
    }
}
