package com.example.pricing;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

final class PriceService {
    private final TaxRate rate = new TaxRate(PriceService::askForRate);

    static int askForRate() throws IOException {
        try (InputStream reply = Backends.uri("/tax").toURL().openStream()) {
            return Integer.parseInt(new String(reply.readAllBytes(), StandardCharsets.UTF_8));
        }
    }

    long net(int product) {
        return 199 + product % 5000;
    }

    long quote(int product) throws Exception {
        return net(product) * (100 + rate.percent()) / 100;
    }
}
