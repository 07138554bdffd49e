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

    private static boolean isOpenToAll(Path folder) throws IOException {
        return folder == null || Files.getPosixFilePermissions(folder).contains(PosixFilePermission.OTHERS_EXECUTE)
                && isOpenToAll(folder.getParent());
    }
}
