package com.example.arena;

import com.example.platform.NettyServer;
import com.example.platform.Threads;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Keeps the scores of an online game. */
public final class ArenaApplication {
    private static final int PLAYERS = 12_000;

    private ArenaApplication() { }

    public static void main(String[] args) throws Exception {
        Leaderboard board = new Leaderboard();
        Random random = new Random(1);
        for (int player = 0; player < PLAYERS; player++) board.award(player, random.nextInt(100_000));
        Executor workers = Executors.newFixedThreadPool(16, Threads.named("game"));
        NettyServer.run(Map.of(
                "/leaders", id -> CompletableFuture.supplyAsync(() -> board.top(10), workers),
                "/award", id -> CompletableFuture.supplyAsync(() -> board.award(id % PLAYERS, id % 50), workers)));
    }
}
