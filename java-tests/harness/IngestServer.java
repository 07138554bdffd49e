package harness;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A mock of Pyroscope on the loopback address, which stores the requests that it gets. */
public final class IngestServer implements AutoCloseable {
    /** Decides the reply to the request with that number, counted from 0. It may block. */
    public interface Policy {
        Reply reply(int number) throws InterruptedException;
    }

    public record Reply(int status, String text, Map<String, String> headers) {
        public static final Reply OK = new Reply(200, "", Map.of());
    }

    public record Request(URI uri, Headers headers, byte[] body, long nanoTime, int status) {
        public String parameter(String name) {
            return Stream.of(uri.getRawQuery().split("&")).filter(pair -> pair.startsWith(name + "="))
                    .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), StandardCharsets.UTF_8))
                    .findFirst().orElseThrow();
        }

        public int unpackedSize() throws IOException {
            try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(body))) {
                return in.readAllBytes().length;
            }
        }
    }

    private static final String ADDRESS = "127.0.0.1";

    private final HttpServer server;
    private final Policy policy;
    private final List<Request> requests = new CopyOnWriteArrayList<>();

    public IngestServer(Policy policy) throws IOException {
        this(HttpServer.create(new InetSocketAddress(ADDRESS, 0), 0), policy);
    }

    private IngestServer(HttpServer server, Policy policy) {
        this.server = server;
        this.policy = policy;
        server.createContext("/", this::handle);
        server.start();
    }

    /**
     * Returns a server with TLS. Its new certificate is valid only for the IP address and the name ingest.test, and is
     * written to the given file.
     */
    public static IngestServer secure(Path certificate) throws Exception {
        String password = "for-a-test";
        Path file = Child.run(Jdk.host().program("keytool"), "-genkeypair", "-alias", "own", "-keyalg", "EC", "-dname",
                "CN=test", "-ext", "san=dns:ingest.test,ip:" + ADDRESS, "-keystore", "keys", "-storepass", password)
                .succeeded().folder().resolve("keys");
        KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
        Files.writeString(certificate, "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder().encodeToString(store.getCertificate("own").getEncoded())
                + "\n-----END CERTIFICATE-----\n");
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, password.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(new InetSocketAddress(ADDRESS, 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        return new IngestServer(server, number -> Reply.OK);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            Reply reply = policy.reply(requests.size());
            requests.add(new Request(exchange.getRequestURI(), exchange.getRequestHeaders(), body, System.nanoTime(),
                    reply.status));
            byte[] text = reply.text.getBytes(StandardCharsets.UTF_8);
            reply.headers.forEach(exchange.getResponseHeaders()::set);
            exchange.sendResponseHeaders(reply.status, text.length > 0 ? text.length : -1);
            exchange.getResponseBody().write(text);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public String url() {
        return (server instanceof HttpsServer ? "https://" : "http://") + ADDRESS + ":" + server.getAddress().getPort();
    }

    /** The requests that have been answered. */
    public List<Request> requests() {
        return List.copyOf(requests);
    }

    /** Starts sampler push, for the application "shop", with none of the user's secrets or proxies. */
    public Child push(Map<String, String> environment, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("env", "-i"));
        environment.forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(Child.words(Project.TOOL, "push", "--url", url(), "--name", "shop"));
        command.addAll(Child.words(arguments));
        return new Child(Project.newFolder(), Map.of(), command);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
