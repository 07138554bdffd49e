package com.example.wallets;

final class TransferService {
    private final Ledger ledger;

    TransferService(Ledger ledger) {
        this.ledger = ledger;
    }

    boolean transfer(Wallet from, Wallet to, long cents) {
        synchronized (from) {
            if (from.balance() < cents || ledger.isFrozen(from)) return false;
            synchronized (to) {
                from.add(-cents);
                to.add(cents);
                return true;
            }
        }
    }
}
