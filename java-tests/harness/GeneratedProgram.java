package harness;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** A program from ProgramGenerator: its source, and the true call tree of each of its tasks. */
public record GeneratedProgram(String mainClass, String source, Method root) {
    private static final Map<String, Path> COMPILED = new ConcurrentHashMap<>();

    /**
     * A method, named as its frames are. Each level of a recursion is a Method of its own. One call of it does this
     * many rounds of its task's arithmetic, and makes each of its calls once.
     */
    public record Method(String name, long rounds, List<Call> calls) {
        /** Counts the callees' rounds too. */
        public long totalRounds() {
            return rounds + calls.stream().mapToLong(call -> call.callee().totalRounds()).sum();
        }

        public int size() {
            return 1 + calls.stream().mapToInt(call -> call.callee().size()).sum();
        }
    }

    /** `between` matches the frames that the JDK or C code puts between the two methods, each followed by ";". */
    public record Call(int line, Pattern between, Method callee) { }

    /** The folder with the source and the classes. Each program is compiled once. */
    public Path folder() {
        return COMPILED.computeIfAbsent(mainClass, name -> compile());
    }

    private Path compile() {
        try {
            Path folder = Project.newFolder();
            Path file = Files.writeString(folder.resolve(mainClass + ".java"), source);
            ByteArrayOutputStream messages = new ByteArrayOutputStream();
            if (ToolProvider.getSystemJavaCompiler().run(null, messages, messages, "--release", "8", "-proc:none",
                    "-cp", Project.PROGRAMS.toString(), file.toString()) != 0) {
                throw new AssertionError(messages.toString());
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
