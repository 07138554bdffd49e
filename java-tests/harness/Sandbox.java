package harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a JVM in namespaces, as a container does: with its own /tmp, and without our library or libunwind. */
public final class Sandbox {
    private static final String SET_UP = """
            set -e
            for file in /usr/lib*/libunwind*.so.* /usr/lib/*/libunwind*.so.* /usr/lib/*/liblzma.so.*; do
                if [ -f "$file" ]; then mount --bind /dev/null "$file"; fi
            done
            mount -t tmpfs tmpfs '%1$s'
            exec 9<'%2$s'
            for folder in /var/tmp /dev/shm /run; do mount -t tmpfs -o %4$s tmpfs $folder; done
            mount -t tmpfs tmpfs /tmp
            mkdir -p '%2$s'
            mount --no-canonicalize --rbind /proc/self/fd/9 '%2$s'
            exec 9<&-
            mount --options-mode ignore -o remount,bind,%3$s /tmp
            mount --options-mode ignore -o remount,bind,ro / || true
            cd "$PWD"
            exec "$@"
            """;

    public enum Kind {
        MOUNTS("--mount"),
        CONTAINER("--mount --net --pid --fork --kill-child --mount-proc"),
        /** A container that the user nobody has made, and in which it is root. */
        ROOTLESS("--map-root-user --mount --net --pid --fork --kill-child --mount-proc");

        private final List<String> flags;

        Kind(String flags) {
            this.flags = List.of(flags.split(" "));
        }

        public boolean isAllowed() throws Exception {
            List<String> command = command();
            command.add("true");
            return Nobody.weAreRoot() && Child.run(command.toArray()).status() == 0;
        }

        private List<String> command() {
            List<String> command = new ArrayList<>(this == ROOTLESS ? Nobody.COMMAND : List.of());
            command.add("unshare");
            command.addAll(flags);
            return command;
        }
    }

    private Sandbox() { }

    /**
     * An AttachTarget in such a sandbox. The two option strings are mount options for /tmp and for the other temporary
     * folders.
     */
    public static Jvm target(Kind kind, Installation hidden, String tmpOptions, String otherOptions) throws Exception {
        Jdk jdk = Nobody.reachable(Jdk.usual());
        Jvm jvm = new Jvm(jdk, "AttachTarget").through(kind.command().toArray()).through("sh", "-c",
                SET_UP.formatted(hidden.library().getParent(), Project.WORK, tmpOptions, otherOptions), "sh");
        if (kind != Kind.ROOTLESS) return jvm;
        Path folder = Project.newFolder();
        Nobody.giveFolder(folder);
        return jvm.in(folder);
    }
}
