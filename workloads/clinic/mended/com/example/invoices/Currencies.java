package com.example.invoices;

/** Mended: it no longer needs the tax table, which needs it. */
final class Currencies {
    private static final String HOME;

    static {
        InvoicesApplication.fetch();
        HOME = System.getProperty("currency", "EUR");
    }

    private Currencies() { }

    static String home() {
        return HOME;
    }
}
