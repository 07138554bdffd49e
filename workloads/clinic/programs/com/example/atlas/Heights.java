package com.example.atlas;

final class Heights {
    private Heights() { }

    /** Beyond the edge is the sea. */
    static int at(int[][] rows, int x, int y) {
        try {
            return rows[y][x];
        } catch (ArrayIndexOutOfBoundsException e) {
            return 0;
        }
    }
}
