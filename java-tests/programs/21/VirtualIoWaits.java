import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;

/**
 * Virtual threads that call a slow and a quick server from one stack. Each call has a new connection, so the two take
 * turns at the same descriptors. Three more threads wait for ever. Prints "ready", and begins after a line of input.
 */
public final class VirtualIoWaits {
    private static final int CALLERS = 20;
    private static final int ROUNDS = 16;
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();

    private record Server(ServerSocket socket, LongAdder nanos) { }

    private static Thread start(String name, Callable<?> task) {
        return Thread.ofVirtual().name(name).start(() -> {
            try {
                task.call();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
    }

    private static ServerSocket listen(String name) throws IOException {
        ServerSocket socket = new ServerSocket(0, 2 * CALLERS, HOST);
        System.out.println(name + "_port=" + socket.getLocalPort());
        return socket;
    }

    private static Server serve(String name, int millis) throws IOException {
        ServerSocket socket = listen(name);
        start(name, () -> {
            while (true) {
                Socket client = socket.accept();
                start("answer", () -> {
                    Thread.sleep(ThreadLocalRandom.current().nextInt(millis / 2, millis * 3 / 2));
                    client.close();
                    return null;
                });
            }
        });
        return new Server(socket, new LongAdder());
    }

    private static void read(Socket socket, Server server) throws IOException {
        long start = System.nanoTime();
        socket.getInputStream().read();
        server.nanos().add(System.nanoTime() - start);
    }

    private static Object call(List<Server> servers) throws IOException {
        for (int i = 0; i < 2 * ROUNDS; i++) {
            Server server = servers.get(i % 2);
            try (Socket socket = new Socket(HOST, server.socket().getLocalPort())) {
                read(socket, server);
            }
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        List<Server> servers = List.of(serve("slow", 120), serve("quick", 60));
        ServerSocket deaf = listen("write");
        Pipe pipe = Pipe.open();
        start("pipe", () -> pipe.source().read(ByteBuffer.allocate(1)));
        start("accept", listen("accept")::accept);
        start("write", () -> {
            try (Socket socket = new Socket(HOST, deaf.getLocalPort())) {
                for (byte[] bytes = new byte[1 << 16];;) socket.getOutputStream().write(bytes);
            }
        });
        System.out.println("ready");
        System.in.read();
        List<Thread> callers = new ArrayList<>();
        for (int i = 0; i < CALLERS; i++) callers.add(start("caller", () -> call(servers)));
        for (Thread caller : callers) caller.join();
        System.out.println("slow_ns=" + servers.get(0).nanos());
        System.out.println("quick_ns=" + servers.get(1).nanos());
        deaf.close();
    }
}
