package com.example.arena;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Mended: the ranking is kept in order, so the lock is held only briefly. */
final class Leaderboard {
    private final Lock lock = new ReentrantLock();
    private final Map<Integer, Score> scores = new HashMap<>();
    private final Set<Score> ranking = new TreeSet<>(Score.BEST_FIRST);

    Score award(int player, long points) {
        lock.lock();
        try {
            Score old = scores.get(player);
            Score score = new Score(player, old == null ? points : old.points() + points);
            scores.put(player, score);
            if (old != null) ranking.remove(old);
            ranking.add(score);
            return score;
        } finally {
            lock.unlock();
        }
    }

    List<Score> top(int count) {
        lock.lock();
        try {
            return ranking.stream().limit(count).toList();
        } finally {
            lock.unlock();
        }
    }
}
