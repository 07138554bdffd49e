package com.example.booking;

import com.example.platform.Backends;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Component;

@Component
class Mailer {
    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    CompletableFuture<?> sendConfirmation(int booking) {
        HttpRequest request = HttpRequest.newBuilder(Backends.uri("/mail?booking=" + booking)).build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.discarding());
    }
}
