package com.example.shipping;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

final class Follower {
    private final BlockingQueue<String> news = new LinkedBlockingQueue<>();
    private volatile String latest = "";

    String tell(String text) {
        news.add(text);
        return latest;
    }

    void follow() {
        try {
            while (true) latest = news.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
