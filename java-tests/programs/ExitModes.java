import java.io.IOException;

/** Works, then ends in the way that args[0] names. */
public final class ExitModes {
    static void burn() { Burn.java(300); }

    public static void main(String[] args) throws IOException {
        long start = Work.cpuNanos();
        burn();
        System.out.println("burnt_ns=" + (Work.cpuNanos() - start));
        switch (args[0]) {
            case "RETURN":
                return;
            case "THROW":
                throw new IllegalStateException("as asked");
            case "EXIT":
                System.exit(7);
                break;
            case "HALT":
                Runtime.getRuntime().halt(9);
                break;
            default:
                System.in.read();
        }
    }
}
