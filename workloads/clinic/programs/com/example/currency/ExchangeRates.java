package com.example.currency;

import java.util.Arrays;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

final class ExchangeRates {
    static final int CURRENCIES = 30;

    private final Lock lock = new ReentrantLock();
    private final long[] perMille = new long[CURRENCIES];

    long convert(long cents, int currency) {
        lock.lock();
        try {
            return cents * perMille[currency] / 1000;
        } finally {
            lock.unlock();
        }
    }

    void update(LongSupplier rate) {
        lock.lock();
        try {
            Arrays.fill(perMille, rate.getAsLong());
        } finally {
            lock.unlock();
        }
    }
}
