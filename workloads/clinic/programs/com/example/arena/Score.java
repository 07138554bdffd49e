package com.example.arena;

import java.util.Comparator;

record Score(int player, long points) {
    static final Comparator<Score> BEST_FIRST =
            Comparator.comparingLong(Score::points).reversed().thenComparingInt(Score::player);
}
