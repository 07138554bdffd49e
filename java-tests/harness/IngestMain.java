package harness;

import java.nio.file.Path;

/**
 * An IngestServer with TLS, for tests in the shell. It writes its certificate to the file args[0], prints its URL, and
 * ends with the standard input.
 */
public final class IngestMain {
    private IngestMain() { }

    public static void main(String[] args) throws Exception {
        try (IngestServer server = IngestServer.secure(Path.of(args[0]))) {
            System.out.println(server.url());
            System.in.readAllBytes();
        }
    }
}
