package com.example.gateway;

import com.example.platform.Backends;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;

/** Mended: the event loop does not wait for the reply. */
final class RegionResolver {
    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    CompletableFuture<Integer> resolve(int visitor) {
        HttpRequest request = HttpRequest.newBuilder(Backends.uri("/geo?visitor=" + visitor)).build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .thenApply(reply -> Integer.valueOf(reply.body()));
    }
}
