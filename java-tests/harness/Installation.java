package harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The tool and the agent in some folder, and a wrapper command that the tool is run through. */
public record Installation(Path home, List<String> wrapper) {
    public static final Installation BUILT = new Installation(Project.TOOL.getParent().getParent(), List.of());

    /** A copy that any user can run. */
    public static Installation copy() throws Exception {
        Path home = Project.newFolder();
        for (String file : List.of("bin/sampler", "lib/libsampler.so")) {
            Child.run("install", "-D", BUILT.home.resolve(file), home.resolve(file)).succeeded();
        }
        return new Installation(home, List.of());
    }

    public Path library() {
        return home.resolve("lib/libsampler.so");
    }

    public Installation through(Object... command) {
        return new Installation(home, Child.words(command));
    }

    public Installation asNobody() {
        return new Installation(home, Nobody.COMMAND);
    }

    /** Starts the tool in a new folder. */
    public Child start(Object... arguments) throws Exception {
        Path folder = Project.newFolder();
        if (wrapper.equals(Nobody.COMMAND)) Nobody.giveFolder(folder);
        return startIn(folder, arguments);
    }

    public Child startIn(Path folder, Object... arguments) throws Exception {
        List<String> command = new ArrayList<>(wrapper);
        command.add(home.resolve("bin/sampler").toString());
        command.addAll(Child.words(arguments));
        // The tool deletes its temporary file and goes on using it, which the folders that QEMU shares do not allow.
        return new Child(folder, Map.of("TMPDIR", Guest.isUsed() ? "/tmp" : folder.toString()), command);
    }

    public Outcome run(Object... arguments) throws Exception {
        try (Child child = start(arguments)) {
            return child.finish();
        }
    }
}
