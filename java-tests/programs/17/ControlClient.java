import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;

/** Makes the request args[1] on the control socket args[0], with none of the tool's checks, and prints the reply. */
public final class ControlClient {
    public static void main(String[] args) throws IOException {
        try (SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(args[0]))) {
            try {
                socket.write(StandardCharsets.UTF_8.encode(args[1] + "\0\0\0"));
            } catch (IOException e) {
                System.out.println("refused before the request: " + e);
            }
            ByteBuffer reply = ByteBuffer.allocate(4096);
            socket.read(reply);
            System.out.println(StandardCharsets.UTF_8.decode(reply.flip()));
        }
    }
}
