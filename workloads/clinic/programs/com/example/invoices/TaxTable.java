package com.example.invoices;

final class TaxTable {
    static final int PERCENT;

    static {
        InvoicesApplication.fetch();
        PERCENT = Currencies.home().equals("EUR") ? 19 : 8;
    }

    private TaxTable() { }

    static int gross(int net) {
        return net + net * PERCENT / 100;
    }
}
