package harness;

/** The emulated machine in which the JVMs and the tool run under `./build.sh arm64-system`. */
public final class Guest {
    private static final String SHELL = System.getProperty("sampler.guest");

    private Guest() { }

    public static boolean isUsed() {
        return SHELL != null;
    }

    /** Runs a shell script where the JVMs run, be that a guest or this machine, and returns its output. */
    public static String shell(String script) throws Exception {
        return Child.run(isUsed() ? SHELL : "sh", "-c", script).succeeded().out();
    }
}
