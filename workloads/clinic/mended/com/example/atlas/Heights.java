package com.example.atlas;

/** Mended: it tests for the edge. */
final class Heights {
    private Heights() { }

    static int at(int[][] rows, int x, int y) {
        return y < rows.length && x < rows[y].length ? rows[y][x] : 0;
    }
}
