package com.example.platform;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Serves endpoints with the JDK's own HTTP server on a free port. */
public final class JdkServer {
    private JdkServer() { }

    public static void run(Map<String, Endpoint> endpoints) throws IOException {
        run(Executors.newFixedThreadPool(12), endpoints);
    }

    public static void run(Executor threads, Map<String, Endpoint> endpoints) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setExecutor(threads);
        Platform.start(endpoints).forEach((path, endpoint) ->
                server.createContext(path, exchange -> serve(endpoint, exchange)));
        server.start();
        Platform.announce(server.getAddress().getPort());
    }

    private static void serve(Endpoint endpoint, HttpExchange exchange) throws IOException {
        try (exchange) {
            int id = Integer.parseInt(exchange.getRequestURI().getQuery().substring("id=".length()));
            byte[] body = Json.bytes(endpoint.handle(id));
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        } catch (Exception e) {
            throw new IOException(e);
        }
    }
}
