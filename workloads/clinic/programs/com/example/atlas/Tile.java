package com.example.atlas;

import java.util.Random;
import java.util.stream.IntStream;

final class Tile {
    private static final int SIZE = 32;

    private final int[][] rows = IntStream.range(0, SIZE)
            .mapToObj(row -> new Random(row).ints(SIZE, 0, 3000).toArray()).toArray(int[][]::new);

    int[][] rows() {
        return rows;
    }

    int shade(int sun) {
        int sum = 0;
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) sum += Math.abs(rows[y][x] - Heights.at(rows, x + 1 + sun % 2, y));
        }
        return sum;
    }
}
