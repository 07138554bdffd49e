package com.example.pricing;

import com.example.platform.JdkServer;
import java.util.Map;

/** Quotes prices with tax. */
public final class PricingApplication {
    private PricingApplication() { }

    public static void main(String[] args) throws Exception {
        PriceService prices = new PriceService();
        JdkServer.run(Map.of("/price", prices::quote, "/net", prices::net));
    }
}
