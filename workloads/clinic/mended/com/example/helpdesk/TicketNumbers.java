package com.example.helpdesk;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;

/** Mended: numbers are reserved a thousand at a time, so the monitor is seldom held for long. */
final class TicketNumbers {
    private long last;
    private long reserved;

    synchronized long next() throws IOException {
        if (last == reserved) {
            try (InputStream reply = Backends.uri("/sequence?reserve=" + (last + 1000)).toURL().openStream()) {
                reply.readAllBytes();
            }
            reserved = last + 1000;
        }
        return ++last;
    }
}
