import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.gzip.GzipHandler;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * Jetty on loopback, under load from clients in the same JVM. Each of Jetty's threads is named
 * "work". It ends when together they have used args[0] seconds of CPU time.
 */
public final class Server {
    static final int THREADS = 8, CLIENTS = 4;
    static final List<Thread> workers = new CopyOnWriteArrayList<>();
    static final LongAdder ROWS = new LongAdder();
    static volatile boolean done;

    static final class Orders extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setContentType("text/html; charset=utf-8");
            PrintWriter page = response.getWriter();
            for (int row = Integer.parseInt(request.getParameter("rows")); row > 0; row--) {
                page.printf("<tr><td>%d<td>%s<td>%.2f%n", row, request.getHeader("Host"), row * 1.19);
            }
        }
    }

    static Thread newWorker(Runnable job) {
        Thread thread = new Thread(() -> root(job), "work");
        workers.add(thread);
        return thread;
    }

    /** Every complete stack of Jetty's threads holds this frame. */
    static void root(Runnable job) { job.run(); }

    static long cpuNanos() {
        return workers.stream()
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId())).sum();
    }

    static void request(int port) {
        byte[] buffer = new byte[1 << 16];
        try {
            for (int i = 0; !done; i++) {
                URLConnection connection =
                        new URL("http://127.0.0.1:" + port + "/orders?rows=" + i % 300).openConnection(Proxy.NO_PROXY);
                if (i % 4 == 0) connection.setRequestProperty("Accept-Encoding", "gzip");
                try (InputStream page = connection.getInputStream()) {
                    while (page.read(buffer) >= 0) continue;
                }
                ROWS.add(i % 300);
            }
        } catch (IOException e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    public static void main(String[] args) throws Exception {
        org.eclipse.jetty.server.Server server = new org.eclipse.jetty.server.Server(
                new QueuedThreadPool(THREADS, THREADS, 0, -1, null, null, Server::newWorker));
        ServerConnector connector = new ServerConnector(server, 0, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(new ServletHolder(new Orders()), "/orders");
        context.setGzipHandler(new GzipHandler());
        server.setHandler(context);
        server.start();

        Thread[] clients = new Thread[CLIENTS];
        for (int i = 0; i < CLIENTS; i++) {
            clients[i] = new Thread(() -> request(connector.getLocalPort()), "client");
            clients[i].start();
        }
        while (cpuNanos() < Double.parseDouble(args[0]) * 1e9) Thread.sleep(20);
        done = true;
        for (Thread client : clients) client.join();
        System.out.println("cpu_ns=" + cpuNanos());
        System.exit(0);
    }
}
