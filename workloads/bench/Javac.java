import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;

/** Has javac compile the Java files in the folder args[1] over and over, into the working folder. */
public final class Javac {
    public static void main(String[] args) throws Exception {
        List<String> arguments = new ArrayList<>(Arrays.asList("-proc:none", "-encoding", "UTF-8", "-d", "."));
        for (File source : new File(args[1]).listFiles((folder, name) -> name.endsWith(".java"))) {
            arguments.add(source.getPath());
        }
        Work.repeat(args, () -> {
            int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(new String[0]));
            if (status != 0) throw new IllegalStateException("javac ended with status " + status);
        });
    }
}
