package com.example.gateway;

import com.example.platform.Backends;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;

final class RegionResolver {
    CompletableFuture<Integer> resolve(int visitor) throws IOException {
        try (InputStream reply = Backends.uri("/geo?visitor=" + visitor).toURL().openStream()) {
            String region = new String(reply.readAllBytes(), StandardCharsets.UTF_8);
            return CompletableFuture.completedFuture(Integer.valueOf(region));
        }
    }
}
