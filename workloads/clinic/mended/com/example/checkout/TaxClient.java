package com.example.checkout;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** Mended: each region's rate is asked for once. */
@Component
class TaxClient {
    private final Map<Integer, Integer> rates = new ConcurrentHashMap<>();
    private final RestClient rest;

    TaxClient(RestClient rest) {
        this.rest = rest;
    }

    int rateFor(int region) {
        return rates.computeIfAbsent(region,
                key -> rest.get().uri("tax?region={region}", key).retrieve().body(Integer.class));
    }
}
