package com.example.telemetry;

import com.example.platform.SampleData;
import java.io.ByteArrayOutputStream;
import java.util.List;

final class SensorFeed {
    private static final int BATCH = 80;

    private final List<String> sensors = SampleData.words(0, 1000);

    record Reading(String sensor, long time, double value) { }

    Reading latest(int id) {
        return new Reading(sensors.get(id % sensors.size()), System.currentTimeMillis(), id % 400 / 10.0);
    }

    byte[] batch(int first) {
        ByteArrayOutputStream batch = new ByteArrayOutputStream();
        for (int id = first; id < first + BATCH; id++) batch.writeBytes(ReadingCodec.encode(latest(id)));
        return batch.toByteArray();
    }
}
