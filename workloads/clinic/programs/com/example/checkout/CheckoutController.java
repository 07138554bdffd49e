package com.example.checkout;

import com.example.platform.SampleData;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class CheckoutController {
    private static final int REGIONS = 12;

    private final StockClient stock;
    private final TaxClient tax;

    record Quote(boolean available, long netCents, long taxCents) { }

    CheckoutController(StockClient stock, TaxClient tax) {
        this.stock = stock;
        this.tax = tax;
    }

    @GetMapping("/quote")
    Quote quote(@RequestParam int id) {
        long net = 500 + id % 9000;
        return new Quote(stock.available(id) > 0, net, net * tax.rateFor(id % REGIONS) / 100);
    }

    @GetMapping("/basket")
    List<String> basket(@RequestParam int id) {
        return SampleData.words(id, 15);
    }
}
