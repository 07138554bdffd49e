package com.example.platform;

/** Answers {@code GET /PATH?id=N}. The result is sent as JSON. */
public interface Endpoint {
    Object handle(int id) throws Exception;
}
