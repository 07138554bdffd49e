package com.example.currency;

final class PriceList {
    private final ExchangeRates rates;
    private volatile long quoted;

    PriceList(ExchangeRates rates) {
        this.rates = rates;
    }

    synchronized long quote(int product) {
        quoted++;
        return rates.convert(100L + product % 900, product % ExchangeRates.CURRENCIES);
    }

    long quoted() {
        return quoted;
    }
}
