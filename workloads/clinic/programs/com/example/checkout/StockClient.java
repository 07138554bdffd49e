package com.example.checkout;

import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

@Component
class StockClient {
    private final RestClient rest;

    StockClient(RestClient rest) {
        this.rest = rest;
    }

    int available(int article) {
        return rest.get().uri("stock?article={article}", article).retrieve().body(Integer.class);
    }
}
