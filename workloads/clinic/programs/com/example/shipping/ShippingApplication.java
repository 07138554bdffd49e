package com.example.shipping;

import com.example.platform.JdkServer;
import com.example.platform.VirtualThreads;
import java.util.Map;
import java.util.concurrent.Executor;

/** Quotes shipping with a virtual thread for each request, and has one for each customer who follows a parcel. */
public final class ShippingApplication {
    private static final int FOLLOWERS = 20_000;

    private ShippingApplication() { }

    public static void main(String[] args) throws Exception {
        Executor threads = VirtualThreads.perTask();
        Follower[] followers = new Follower[FOLLOWERS];
        for (int i = 0; i < FOLLOWERS; i++) {
            followers[i] = new Follower();
            threads.execute(followers[i]::follow);
        }
        DutyClient duties = new DutyClient();
        JdkServer.run(threads, Map.of(
                "/quote", id -> 490 + duties.dutyFor(id % 8),
                "/scan", id -> followers[id % FOLLOWERS].tell("at depot " + id % 30)));
    }
}
