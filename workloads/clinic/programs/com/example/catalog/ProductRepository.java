package com.example.catalog;

import com.example.platform.SampleData;
import java.util.List;
import java.util.stream.IntStream;

final class ProductRepository {
    private static final int PAGE = 150;

    private final List<Product> products;

    record Product(int id, String name, String brand, String description) { }

    record Listing(String title, String link, List<String> keywords) { }

    ProductRepository(int size) {
        products = IntStream.range(0, size).mapToObj(id -> new Product(id, SampleData.sentence(id, 2),
                SampleData.word(id % 300), SampleData.sentence(id, 16))).toList();
    }

    Product find(int id) {
        return products.get(id % products.size());
    }

    List<Listing> page(int first) {
        return IntStream.range(first, first + PAGE).mapToObj(this::find).map(ProductRepository::listing).toList();
    }

    private static Listing listing(Product product) {
        return new Listing(product.brand() + " " + product.name(), "/product?id=" + product.id(),
                List.of(product.description().split(" ")).subList(0, 3));
    }
}
