package com.example.currency;

import com.example.platform.Threads;
import com.example.platform.TomcatServer;
import java.util.Map;

/** Quotes prices in the customers' currencies. */
public final class CurrencyApplication {
    private CurrencyApplication() { }

    public static void main(String[] args) throws Exception {
        ExchangeRates rates = new ExchangeRates();
        PriceList prices = new PriceList(rates);
        Threads.every(100, "rate-import", new RateImport(rates)::run);
        TomcatServer.run(Map.of("/price", prices::quote, "/quoted", id -> prices.quoted()));
    }
}
