package com.example.telemetry;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Mended: the buffer has the size of the frame. */
final class ReadingCodec {
    private ReadingCodec() { }

    static byte[] encode(SensorFeed.Reading reading) {
        byte[] name = reading.sensor().getBytes(StandardCharsets.UTF_8);
        ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + name.length + Long.BYTES + Double.BYTES);
        return frame.putInt(name.length).put(name).putLong(reading.time()).putDouble(reading.value()).array();
    }
}
