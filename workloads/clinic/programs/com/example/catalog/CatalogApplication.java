package com.example.catalog;

import com.example.platform.TomcatServer;
import java.util.Map;

/** Serves a product catalog from memory. */
public final class CatalogApplication {
    private CatalogApplication() { }

    public static void main(String[] args) throws Exception {
        ProductRepository products = new ProductRepository(210_000);
        TomcatServer.run(Map.of("/products", products::page, "/product", products::find));
    }
}
