package com.example.pricing;

import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Mended: a timer renews the rate, so no request waits for that. */
final class TaxRate {
    private static final long LIFETIME_MILLIS = 700;

    private volatile int percent;

    TaxRate(Callable<Integer> source) {
        Executors.newSingleThreadScheduledExecutor().scheduleAtFixedRate(() -> {
            try {
                percent = source.call();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, 0, LIFETIME_MILLIS, TimeUnit.MILLISECONDS);
    }

    int percent() {
        return percent;
    }
}
