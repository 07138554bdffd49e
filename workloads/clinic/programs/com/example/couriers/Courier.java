package com.example.couriers;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

final class Courier {
    private volatile String district = "";

    String district() {
        return district;
    }

    synchronized String moveTo(int position) throws IOException {
        try (InputStream reply = Backends.uri("/geo?position=" + position).toURL().openStream()) {
            district = new String(reply.readAllBytes(), StandardCharsets.UTF_8);
            return district;
        }
    }
}
