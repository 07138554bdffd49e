package com.example.relay;

import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

final class Outbox {
    private final BlockingQueue<Message> pending = new LinkedBlockingQueue<>(10_000);
    private final Map<Integer, String> mailboxes;

    Outbox(Map<Integer, String> mailboxes) {
        this.mailboxes = mailboxes;
    }

    boolean add(Message message) {
        return pending.offer(message);
    }

    void forward() {
        while (!Thread.currentThread().isInterrupted()) {
            Message message = pending.poll();
            if (message != null) mailboxes.put(message.recipient(), message.text());
        }
    }
}
