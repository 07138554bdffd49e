package com.example.telemetry;

import com.example.platform.NettyServer;
import java.util.Map;

/** Packs the readings of sensors for their subscribers. */
public final class TelemetryApplication {
    private TelemetryApplication() { }

    public static void main(String[] args) throws Exception {
        SensorFeed feed = new SensorFeed();
        NettyServer.run(Map.of("/feed", feed::batch, "/sensor", feed::latest));
    }
}
