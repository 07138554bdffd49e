package com.example.relay;

import com.example.platform.JdkServer;
import com.example.platform.SampleData;
import com.example.platform.Threads;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Accepts messages, and forwards them in the background. */
public final class RelayApplication {
    private RelayApplication() { }

    public static void main(String[] args) throws Exception {
        Map<Integer, String> mailboxes = new ConcurrentHashMap<>();
        Outbox outbox = new Outbox(mailboxes);
        Threads.named("forwarder").newThread(outbox::forward).start();
        JdkServer.run(Map.of(
                "/send", id -> outbox.add(new Message(id % 1000, SampleData.sentence(id, 30))),
                "/mailbox", id -> mailboxes.getOrDefault(id % 1000, "")));
    }
}
