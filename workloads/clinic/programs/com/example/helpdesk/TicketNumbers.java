package com.example.helpdesk;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;

final class TicketNumbers {
    private long last;

    synchronized long next() throws IOException {
        try (InputStream reply = Backends.uri("/sequence?reserve=" + (last + 1)).toURL().openStream()) {
            reply.readAllBytes();
        }
        return ++last;
    }
}
