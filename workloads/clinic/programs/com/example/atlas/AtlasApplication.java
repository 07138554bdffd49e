package com.example.atlas;

import com.example.platform.JdkServer;
import java.util.Map;

/** Shades the tiles of a map. */
public final class AtlasApplication {
    private AtlasApplication() { }

    public static void main(String[] args) throws Exception {
        Tile tile = new Tile();
        JdkServer.run(Map.of("/shade", tile::shade, "/height", id -> Heights.at(tile.rows(), id % 16, 0)));
    }
}
