package com.example.invoices;

final class Currencies {
    private static final String HOME;

    static {
        InvoicesApplication.fetch();
        HOME = TaxTable.PERCENT == 8 ? "CHF" : "EUR";
    }

    private Currencies() { }

    static String home() {
        return HOME;
    }
}
