package com.example.relay;

import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Mended: the forwarder blocks while there is no message. */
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
        try {
            while (true) {
                Message message = pending.take();
                mailboxes.put(message.recipient(), message.text());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
