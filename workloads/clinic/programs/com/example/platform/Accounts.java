package com.example.platform;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The users of a service, and who of them is signed in. */
final class Accounts {
    private static final long SESSION_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final List<Account> accounts = IntStream.range(0, 2000)
            .mapToObj(id -> new Account(id, SampleData.sentence(id, 2), SampleData.words(id, 12))).toList();
    private final Map<Integer, Long> lastSeen = new ConcurrentHashMap<>();

    record Account(int id, String name, List<String> groups) { }

    Account visit(int id) {
        Account account = accounts.get(id % accounts.size());
        lastSeen.put(account.id(), System.nanoTime());
        return account;
    }

    int sessions() {
        return lastSeen.size();
    }

    void expireSessions() {
        long now = System.nanoTime();
        lastSeen.values().removeIf(seen -> now - seen > SESSION_NANOS);
    }
}
