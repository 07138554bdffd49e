package com.example.platform;

import com.zaxxer.hikari.HikariDataSource;
import java.net.URI;

/** The addresses of the other processes that a service uses. */
public final class Backends {
    private Backends() { }

    public static URI uri(String path) {
        return URI.create("http://127.0.0.1:" + Integer.getInteger("backend.port") + path);
    }

    public static HikariDataSource database(int connections) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:tcp://127.0.0.1:" + Integer.getInteger("database.port") + "/mem:main");
        pool.setMaximumPoolSize(connections);
        return pool;
    }
}
