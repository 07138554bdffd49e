package com.example.telemetry;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

final class ReadingCodec {
    private static final int LARGEST_FRAME = 65_536;

    private ReadingCodec() { }

    static byte[] encode(SensorFeed.Reading reading) {
        byte[] name = reading.sensor().getBytes(StandardCharsets.UTF_8);
        ByteBuffer frame = ByteBuffer.allocate(LARGEST_FRAME);
        frame.putInt(name.length).put(name).putLong(reading.time()).putDouble(reading.value());
        return Arrays.copyOf(frame.array(), frame.position());
    }
}
