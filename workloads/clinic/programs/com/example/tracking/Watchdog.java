package com.example.tracking;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.ThreadPoolExecutor;

final class Watchdog {
    private final ThreadPoolExecutor workers;
    private volatile int hanging;

    Watchdog(ThreadPoolExecutor workers) {
        this.workers = workers;
    }

    void check() {
        int blocked = 0;
        for (ThreadInfo thread : ManagementFactory.getThreadMXBean().dumpAllThreads(false, false)) {
            if (thread.getThreadState() == Thread.State.BLOCKED) blocked++;
        }
        hanging = Math.min(blocked, workers.getActiveCount());
    }

    int hanging() {
        return hanging;
    }
}
