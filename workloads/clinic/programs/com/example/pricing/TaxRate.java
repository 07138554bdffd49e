package com.example.pricing;

import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

final class TaxRate {
    private static final long LIFETIME_MILLIS = 700;

    private final Callable<Integer> source;
    private final AtomicLong expiry = new AtomicLong();
    private volatile int percent;

    TaxRate(Callable<Integer> source) {
        this.source = source;
    }

    int percent() throws Exception {
        long now = System.currentTimeMillis();
        long due = expiry.get();
        if (now >= due && expiry.compareAndSet(due, now + LIFETIME_MILLIS)) percent = source.call();
        return percent;
    }
}
