package com.example.wallets;

/** Hold its monitor to change the balance. */
final class Wallet {
    private final int id;
    private volatile long cents = 1_000_000;

    Wallet(int id) {
        this.id = id;
    }

    int id() {
        return id;
    }

    long balance() {
        return cents;
    }

    void add(long amount) {
        cents += amount;
    }
}
