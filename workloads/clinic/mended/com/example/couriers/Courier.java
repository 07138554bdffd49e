package com.example.couriers;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.ReentrantLock;

final class Courier {
    private final ReentrantLock lock = new ReentrantLock();
    private volatile String district = "";

    String district() {
        return district;
    }

    String moveTo(int position) throws IOException {
        lock.lock();
        try (InputStream reply = Backends.uri("/geo?position=" + position).toURL().openStream()) {
            district = new String(reply.readAllBytes(), StandardCharsets.UTF_8);
            return district;
        } finally {
            lock.unlock();
        }
    }
}
