package com.example.checkout;

import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

@Component
class TaxClient {
    private final RestClient rest;

    TaxClient(RestClient rest) {
        this.rest = rest;
    }

    int rateFor(int region) {
        return rest.get().uri("tax?region={region}", region).retrieve().body(Integer.class);
    }
}
