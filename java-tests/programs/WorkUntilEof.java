import java.io.IOException;

/** Works in Java and C, printing its CPU time as it goes, until its standard input is closed. */
public final class WorkUntilEof {
    static void work() {
        while (true) {
            System.out.print("cpu_ns=" + Work.cpuNanos() + "\n");
            Split.large();
            Split.roundTrip();
        }
    }

    public static void main(String[] args) throws IOException {
        Thread thread = new Thread(WorkUntilEof::work, "work");
        thread.setDaemon(true);
        thread.start();
        System.in.read();
    }
}
