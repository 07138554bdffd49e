import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/**
 * For args[0] seconds, args[1] threads each wait for a byte on a connection of their own, and get one every args[2] ms.
 * Prints how many waits there were.
 */
public final class SocketWaits {
    public static void main(String[] args) throws Exception {
        Socket[] senders = new Socket[Integer.parseInt(args[1])];
        ServerSocket server = new ServerSocket(0, senders.length, InetAddress.getLoopbackAddress());
        for (int i = 0; i < senders.length; i++) {
            Socket socket = new Socket(server.getInetAddress(), server.getLocalPort());
            socket.setSoTimeout(60_000);
            senders[i] = server.accept();
            Thread thread = new Thread(() -> {
                try {
                    while (socket.getInputStream().read(new byte[1]) > 0) Thread.yield();
                } catch (IOException e) {
                    throw new IllegalStateException(e);
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
        long waits = 0;
        for (long end = System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9); System.nanoTime() < end;) {
            Thread.sleep(Integer.parseInt(args[2]));
            for (Socket sender : senders) sender.getOutputStream().write(1);
            waits += senders.length;
        }
        System.out.println("waits=" + waits);
    }
}
