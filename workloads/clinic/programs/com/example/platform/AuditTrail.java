package com.example.platform;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes audit events to the log, away from the threads that serve requests. */
final class AuditTrail {
    private static final Logger LOG = LoggerFactory.getLogger(AuditTrail.class);

    private final BlockingQueue<String> events = new ArrayBlockingQueue<>(1000);

    void start() {
        Threads.named("audit").newThread(this::consume).start();
    }

    void add(String event) {
        if (!events.offer(event)) LOG.warn("Dropped: {}", event);
    }

    private void consume() {
        try {
            while (true) {
                LOG.info(events.take());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
