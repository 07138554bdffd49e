package com.example.currency;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

final class RateImport {
    private final ExchangeRates rates;

    RateImport(ExchangeRates rates) {
        this.rates = rates;
    }

    void run() {
        rates.update(RateImport::download);
    }

    private static long download() {
        try (InputStream reply = Backends.uri("/tax").toURL().openStream()) {
            return 1000 + reply.readAllBytes().length;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
