package com.example.wallets;

/** Mended: monitors are taken in the order of the wallets' ids, and after the query. */
final class TransferService {
    private final Ledger ledger;

    TransferService(Ledger ledger) {
        this.ledger = ledger;
    }

    boolean transfer(Wallet from, Wallet to, long cents) {
        if (ledger.isFrozen(from)) return false;
        synchronized (from.id() < to.id() ? from : to) {
            synchronized (from.id() < to.id() ? to : from) {
                if (from.balance() < cents) return false;
                from.add(-cents);
                to.add(cents);
                return true;
            }
        }
    }
}
