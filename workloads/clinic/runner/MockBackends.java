package clinic;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.Executors;
import org.h2.tools.Server;

/** The services and the database that the programs call. All listen on loopback. */
final class MockBackends {
    private static final Map<String, Integer> DELAY_MILLIS =
            Map.of("/stock", 1, "/tax", 80, "/mail", 100, "/sequence", 5, "/geo", 25);
    private static final String DATABASE = "jdbc:h2:mem:main;DB_CLOSE_DELAY=-1";
    private static final String TABLES = """
            create table booking(id int primary key, guest varchar, confirmed boolean)
                as select x, 'guest ' || x, false from system_range(0, 4999);
            create table purchase(id int primary key, customer int, reference varchar)
                as select x, mod(x, 100), 'order ' || x from system_range(0, 3999);
            create table purchase_line(id int primary key, purchase int, cents bigint)
                as select x, x / 2, 100 + x from system_range(0, 7999);
            create index on purchase(customer);
            create index on purchase_line(purchase);
            create table frozen_wallet(id int primary key);
            """;

    private MockBackends() { }

    /** Returns the port. Each path answers with a number after its delay. */
    static int startServices() throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setExecutor(Executors.newCachedThreadPool());
        DELAY_MILLIS.forEach((path, millis) -> server.createContext(path, exchange -> {
            try (exchange) {
                Thread.sleep(millis);
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(200, 2);
                exchange.getResponseBody().write("21".getBytes(StandardCharsets.UTF_8));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }));
        server.start();
        return server.getAddress().getPort();
    }

    /** Returns the port. */
    static int startDatabase() throws SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        try (Connection connection = DriverManager.getConnection(DATABASE);
                Statement statement = connection.createStatement()) {
            statement.execute(TABLES);
        }
        return Server.createTcpServer("-tcpPort", "0").start().getPort();
    }
}
