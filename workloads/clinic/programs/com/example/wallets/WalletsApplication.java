package com.example.wallets;

import com.example.platform.Backends;
import com.example.platform.Threads;
import com.example.platform.TomcatServer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Moves money between wallets. */
public final class WalletsApplication {
    private static final int WALLETS = 16;

    private WalletsApplication() { }

    public static void main(String[] args) throws Exception {
        List<Wallet> wallets = IntStream.range(0, WALLETS).mapToObj(Wallet::new).toList();
        TransferService transfers = new TransferService(new Ledger(Backends.database(10)));
        Threads.every(200, "settlement", () -> {
            for (Wallet wallet : wallets) transfers.transfer(wallets.get(0), wallet, 1);
        });
        TomcatServer.run(Map.of(
                "/pay", id -> transfers.transfer(wallets.get(id % WALLETS), wallets.get(id / WALLETS % WALLETS), 5),
                "/balance", id -> wallets.get(id % WALLETS).balance()));
    }
}
