package harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A shell command on a pseudo-terminal, in a tmux server of our own, which renders the screen. */
public final class Terminal implements AutoCloseable {
    private final Path socket;
    private final Child server;

    /** In the command, `sampler` is the built tool. When the command ends, its status is printed as "status=N". */
    public Terminal(String command) throws Exception {
        Path folder = Project.newFolder();
        socket = folder.resolve("tmux");
        server = new Child(folder, Map.of("LC_ALL", "C.UTF-8", "SHELL", "/bin/sh"),
                List.of("tmux", "-S", socket.toString(), "-f", "/dev/null", "-D"));
        server.await("tmux", () -> tmux("list-sessions").status() == 0);
        tmux("new-session", "-d", "-x", 100, "-y", 50, "-c", folder, "sh", "-c", "trap : INT; PATH='"
                + Project.TOOL.getParent() + "':$PATH; " + command + "; echo status=$?; read end").succeeded();
    }

    public Path folder() {
        return server.folder();
    }

    /** Keys are named as tmux names them: q, Enter, C-c. */
    public void press(String key) throws Exception {
        tmux("send-keys", key).succeeded();
    }

    public void resize(int columns, int rows) throws Exception {
        tmux("resize-window", "-x", columns, "-y", rows).succeeded();
    }

    /** Waits until the screen's text meets the condition, and returns that text. */
    public String await(Predicate<String> condition) throws Exception {
        String[] screen = {""};
        try {
            server.await("the screen", () -> {
                Thread.sleep(40);
                screen[0] = tmux("capture-pane", "-p").succeeded().out();
                if (condition.test(screen[0])) return true;
                if (screen[0].contains("status=")) throw new AssertionError("the command has ended");
                return false;
            });
        } catch (AssertionError e) {
            throw new AssertionError("the screen shows:\n" + screen[0], e);
        }
        return screen[0];
    }

    public String await(String text) throws Exception {
        return await(screen -> screen.contains(text));
    }

    private Outcome tmux(Object... arguments) throws Exception {
        List<String> command = Child.words(Stream.concat(Stream.of("tmux", "-u", "-N", "-S", socket),
                Stream.of(arguments)).toArray());
        try (Child client = new Child(folder(), Map.of(), command)) {
            return client.finish();
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
