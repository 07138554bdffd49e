package harness;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lets root run a JVM as a user with no privileges. */
public final class Nobody {
    private static final int ID = 65534;
    static final List<String> COMMAND = List.of("setpriv", "--reuid=" + ID, "--regid=" + ID, "--clear-groups");

    private static final Map<Path, Path> COPIES = new HashMap<>();

    private Nobody() { }

    public static boolean weAreRoot() {
        return new UnixSystem().getUid() == 0;
    }

    static void giveFolder(Path folder) throws IOException {
        Files.setAttribute(folder, "unix:uid", ID);
    }

    /** Returns the folder, or a copy if other users cannot reach it, as under root's home. */
    public static synchronized Path reachable(Path folder) throws Exception {
        if (isOpenToAll(folder)) return folder;
        if (!COPIES.containsKey(folder)) {
            Path copy = Project.newFolder();
            Child.run("cp", "--archive", "--reflink=auto", "--no-target-directory", folder, copy).succeeded();
            Child.run("chmod", "--recursive", "a+rX", copy).succeeded();
            COPIES.put(folder, copy);
        }
        return COPIES.get(folder);
    }

    /**
     * The same for a JDK. One that `build.sh jdk` took from Debian unstable needs the files around it, and its programs
     * name their dynamic loader by an absolute path.
     */
    public static synchronized Jdk reachable(Jdk jdk) throws Exception {
        Path root = jdk.home().resolve("../../../..").normalize();
        if (!Files.exists(root.resolve(".contents"))) return new Jdk(jdk.version(), reachable(jdk.home()));
        boolean isReady = isOpenToAll(root) || COPIES.containsKey(root);
        Path copy = reachable(root);
        Path home = copy.resolve(root.relativize(jdk.home()));
        if (!isReady) {
            for (Path program : List.of(home.resolve("bin/java"), home.resolve("lib/jspawnhelper"))) {
                for (String part : List.of("interpreter", "rpath")) {
                    String old = Child.run("patchelf", "--print-" + part, program).succeeded().out().strip();
                    Child.run("patchelf", "--force-rpath", "--set-" + part,
                            old.replace(root.toString(), copy.toString()), program).succeeded();
                }
            }
        }
        return new Jdk(jdk.version(), home);
    }

    private static boolean isOpenToAll(Path folder) throws IOException {
        return folder == null || Files.getPosixFilePermissions(folder).contains(PosixFilePermission.OTHERS_EXECUTE)
                && isOpenToAll(folder.getParent());
    }
}
