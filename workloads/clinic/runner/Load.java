package clinic;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The process that surrounds a program: its backends and its clients. The arguments are PATH=REQUESTS_PER_SECOND.
 * It prints the backends' ports, reads the program's port, and prints "warm" once the program is. It then measures
 * the first path from the next line of input to the one after.
 */
public final class Load {
    /** The program first gets this many seconds' requests in a hurry, so that its code gets compiled. */
    private static final int WARM_UP_LOAD_SECONDS = 60;
    private static final int LONGEST_WARM_UP_SECONDS = 6;
    /** A program is warm after a second in which its JIT compilers worked for less than this. */
    private static final int QUIET_COMPILE_MILLIS = 100;
    private static final int LONGEST_SETTLING_SECONDS = 12;

    private Load() { }

    public static void main(String[] args) throws Exception {
        System.setProperty("http.maxConnections", String.valueOf(Route.MOST_IN_FLIGHT * args.length));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("backend=" + MockBackends.startServices() + "\ndatabase=" + MockBackends.startDatabase());
        int port = Integer.parseInt(input.readLine());
        List<Route> routes = Stream.of(args).map(load -> new Route(port, load)).toList();

        warmUp(routes);
        routes.forEach(route -> new Thread(route::offer).start());
        awaitQuietCompilers(new Route(port, "/status=1"));
        System.out.println("warm");

        input.readLine();
        routes.get(0).takeLatencies();
        input.readLine();
        List<Long> latencies = routes.get(0).takeLatencies();
        System.out.println("answers=" + latencies.size());
        if (!latencies.isEmpty()) System.out.println("p95=" + latencies.get(latencies.size() * 95 / 100));
        System.out.println("failures=" + routes.stream().mapToLong(Route::failures).sum());

        input.readLine();
        System.exit(0);
    }

    private static void warmUp(List<Route> routes) throws InterruptedException {
        ExecutorService clients = Executors.newCachedThreadPool();
        routes.forEach(route -> clients.execute(() -> route.warmUp(WARM_UP_LOAD_SECONDS)));
        clients.shutdown();
        if (!clients.awaitTermination(LONGEST_WARM_UP_SECONDS, TimeUnit.SECONDS)) clients.shutdownNow();
    }

    private static void awaitQuietCompilers(Route status) throws Exception {
        ObjectMapper json = new ObjectMapper();
        long before = 0;
        for (int second = 0; second < LONGEST_SETTLING_SECONDS; second++) {
            Thread.sleep(1000);
            long now = json.readTree(status.get(0)).path("compileMillis").asLong();
            if (now - before < QUIET_COMPILE_MILLIS) return;
            before = now;
        }
    }
}
