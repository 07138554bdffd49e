import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/**
 * Has a thread blocked in each kind of I/O, on the loopback interface and on two FIFOs that the working folder must
 * have. One more calls two servers in turn from the same code, args[0] times, and prints how long it was blocked for
 * each. With 0 it prints "ready", and goes on until its standard input ends.
 */
public final class IoWaits {
    static final String FIFO = "private; a \"b\"\n<i>.fifo";
    static final List<Object> kept = new ArrayList<>();
    static volatile boolean over;

    static Thread start(String name, Work.Step step) {
        Thread thread = new Thread(() -> {
            try {
                step.run();
            } catch (Exception e) {
                e.printStackTrace();
                System.exit(1);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static ServerSocket listen(String name, String host) throws IOException {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName(host));
        System.out.println(name + "_port=" + server.getLocalPort());
        kept.add(server);
        return server;
    }

    static Socket connect(ServerSocket server) throws IOException {
        Socket socket = new Socket(server.getInetAddress(), server.getLocalPort());
        socket.setTcpNoDelay(true);
        return socket;
    }

    /** Returns a connection to a server that answers each byte after that long. */
    static Socket serve(String name, int millis) throws IOException {
        ServerSocket server = listen(name, "127.0.0.1");
        Socket client = connect(server), accepted = server.accept();
        start(name, () -> {
            while (accepted.getInputStream().read() >= 0) {
                Thread.sleep(millis);
                accepted.getOutputStream().write(1);
            }
        });
        return client;
    }

    /** The wall clock, less the time in which this thread ran or was ready to. */
    static long blockedClock() throws IOException {
        String schedule = new String(Files.readAllBytes(Paths.get("/proc/thread-self/schedstat")), "US-ASCII");
        return System.nanoTime() - Work.cpuNanos() - Long.parseLong(schedule.split(" ")[1]);
    }

    static void callInTurn(Socket[] servers, int rounds) throws IOException {
        long[] nanos = new long[servers.length];
        for (int i = 0; !over && (rounds == 0 || i < rounds * servers.length); i++) {
            Socket server = servers[i % servers.length];
            long before = blockedClock();
            server.getOutputStream().write(1);
            Burn.sink += server.getInputStream().read();
            nanos[i % servers.length] += blockedClock() - before;
        }
        System.out.println("slow_ns=" + nanos[0] + "\nquick_ns=" + nanos[1]);
    }

    static void blockOnSockets() throws IOException {
        ServerSocket idle = listen("accept", "127.0.0.1"), full = listen("connect", "127.0.0.1");
        start("accept", idle::accept);
        start("connect", () -> {
            for (List<Socket> queued = new ArrayList<>(); ;) queued.add(connect(full));
        });
        Socket timed = connect(listen("timed", "127.0.0.1"));
        timed.setSoTimeout(3_600_000);
        start("timed", () -> timed.getInputStream().read());
        SocketChannel channel = SocketChannel.open(listen("write", "127.0.0.1").getLocalSocketAddress());
        start("write", () -> {
            for (ByteBuffer bytes = ByteBuffer.allocateDirect(1 << 20); ;) channel.write(bytes.duplicate());
        });
        DatagramSocket datagrams = new DatagramSocket(0, InetAddress.getByName("127.0.0.1"));
        System.out.println("udp_port=" + datagrams.getLocalPort());
        start("udp", () -> datagrams.receive(new DatagramPacket(new byte[1], 1)));
        start("select", Selector.open()::select);
    }

    static void blockOnFiles() throws Exception {
        Pipe pipe = Pipe.open();
        kept.add(pipe);
        start("pipe", () -> pipe.source().read(ByteBuffer.allocate(1)));
        kept.add(new RandomAccessFile(FIFO, "rw"));
        start("file", () -> new FileInputStream(FIFO).read());
        start("open", () -> new FileOutputStream("private-unopened").close());
    }

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]);
        blockOnSockets();
        blockOnFiles();
        Socket[] servers = {serve("slow", 210), serve("quick", 70)};
        Thread caller = start("caller", () -> callInTurn(servers, rounds));
        if (rounds == 0) {
            System.out.println("ready");
            while (System.in.read() >= 0) Burn.sink++;
            over = true;
        }
        caller.join();
    }
}
