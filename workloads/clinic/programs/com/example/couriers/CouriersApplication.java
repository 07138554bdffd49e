package com.example.couriers;

import com.example.platform.JdkServer;
import com.example.platform.VirtualThreads;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps the positions of couriers, with a virtual thread for each request. */
public final class CouriersApplication {
    private CouriersApplication() { }

    public static void main(String[] args) throws Exception {
        Courier[] couriers = Stream.generate(Courier::new).limit(5000).toArray(Courier[]::new);
        JdkServer.run(VirtualThreads.perTask(), Map.of(
                "/move", id -> couriers[id % couriers.length].moveTo(id),
                "/district", id -> couriers[id % couriers.length].district()));
    }
}
