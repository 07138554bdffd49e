package com.example.shipping;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

final class DutyClient {
    int dutyFor(int country) throws IOException {
        try (InputStream reply = Backends.uri("/tax?country=" + country).toURL().openStream()) {
            return Integer.parseInt(new String(reply.readAllBytes(), StandardCharsets.UTF_8));
        }
    }
}
