package com.example.platform;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What every service has beside its own work: two endpoints, scheduled jobs, a queue's consumer and an idle pool. */
public final class Platform {
    private static final Logger LOG = LoggerFactory.getLogger(Platform.class);

    private final Accounts accounts = new Accounts();
    private final AuditTrail audit = new AuditTrail();
    private final ThreadPoolExecutor notifier = new ThreadPoolExecutor(6, 6, 0, TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(), Threads.named("notifier"));

    Platform() {
        audit.start();
        notifier.prestartAllCoreThreads();
        Threads.every(1000, "metrics", () -> LOG.info("Status: {}", status()));
        Threads.named("settings-watcher").newThread(Platform::watchSettings).start();
        new Timer("session-expiry").schedule(new TimerTask() {
            @Override
            public void run() {
                accounts.expireSessions();
            }
        }, 0, 2000);
    }

    /** Starts the background work, and returns a service's endpoints together with the common ones. */
    static Map<String, Endpoint> start(Map<String, Endpoint> own) {
        Platform platform = new Platform();
        Map<String, Endpoint> all = new HashMap<>(own);
        all.put("/account", platform::account);
        all.put("/status", id -> platform.status());
        return all;
    }

    /** Tells whoever started the service that it is ready. */
    static void announce(int port) {
        System.out.println("port=" + port);
    }

    Accounts.Account account(int id) {
        Accounts.Account account = accounts.visit(id);
        audit.add("Account " + account.id() + " was read");
        if (id % 100 == 0) notifier.execute(() -> LOG.info("Told {} of a new sign-in", account.name()));
        return account;
    }

    Map<String, Number> status() {
        return Map.of("sessions", accounts.sessions(),
                "compileMillis", ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
    }

    private static void watchSettings() {
        File file = new File("service.properties");
        long known = file.lastModified();
        try {
            while (true) {
                Thread.sleep(500);
                long modified = file.lastModified();
                if (modified != known) LOG.warn("{} has changed; restart to apply it", file);
                known = modified;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
