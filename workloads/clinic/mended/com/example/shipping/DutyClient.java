package com.example.shipping;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

final class DutyClient {
    private final Map<Integer, Integer> duties = new ConcurrentHashMap<>();

    int dutyFor(int country) throws IOException {
        if (!duties.containsKey(country)) {
            try (InputStream reply = Backends.uri("/tax?country=" + country).toURL().openStream()) {
                duties.put(country, Integer.parseInt(new String(reply.readAllBytes(), StandardCharsets.UTF_8)));
            }
        }
        return duties.get(country);
    }
}
