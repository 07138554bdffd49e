package com.example.gateway;

import com.example.platform.NettyServer;
import com.example.platform.SampleData;
import java.util.List;
import java.util.Map;

/** Sends each visitor to the nearest site. */
public final class GatewayApplication {
    private static final List<String> SITES = SampleData.words(0, 8);

    private GatewayApplication() { }

    public static void main(String[] args) throws Exception {
        RegionResolver regions = new RegionResolver();
        NettyServer.run(Map.of(
                "/route", id -> regions.resolve(id).thenApply(region -> SITES.get(region % SITES.size())),
                "/sites", id -> SITES));
    }
}
