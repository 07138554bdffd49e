package com.example.invoices;

import com.example.platform.SampleData;
import com.example.platform.Threads;
import com.example.platform.TomcatServer;
import java.util.Map;

/** Prices invoices. After a while, it loads its two tables side by side. */
public final class InvoicesApplication {
    private static volatile boolean isOpen;

    private InvoicesApplication() { }

    static void fetch() {
        try {
            Thread.sleep(200);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void open() {
        if (isOpen) return;
        Threads.named("tax-loader").newThread(() -> TaxTable.gross(0)).start();
        Threads.named("currency-loader").newThread(Currencies::home).start();
        fetch();
        isOpen = true;
    }

    private static int total(int net) {
        return isOpen ? TaxTable.gross(net) : net;
    }

    public static void main(String[] args) throws Exception {
        Threads.every(7000, "opening", InvoicesApplication::open);
        TomcatServer.run(Map.of("/total", InvoicesApplication::total, "/invoice", id -> SampleData.sentence(id, 40)));
    }
}
