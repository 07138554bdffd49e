package com.example.arena;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

final class Leaderboard {
    private final Lock lock = new ReentrantLock();
    private final Map<Integer, Score> scores = new HashMap<>();

    Score award(int player, long points) {
        lock.lock();
        try {
            Score old = scores.get(player);
            Score score = new Score(player, old == null ? points : old.points() + points);
            scores.put(player, score);
            return score;
        } finally {
            lock.unlock();
        }
    }

    List<Score> top(int count) {
        lock.lock();
        try {
            return scores.values().stream().sorted(Score.BEST_FIRST).limit(count).toList();
        } finally {
            lock.unlock();
        }
    }
}
