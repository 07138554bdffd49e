import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/**
 * Loads args[0] libraries (one or more) and args[1] classes. Then, until its standard input is closed, one thread keeps
 * computing, calling C++, defining classes and starting threads. Prints the duration of the longest step.
 */
public final class LargeApp {
    /** A template, which Loader copies with other digits in the name. */
    public static final class Copy0000000 {
        int value;

        int first() { return value + 1; }

        int second() { return first() * 2; }

        int third() { return second() - 3; }

        int fourth() { return third() / 4; }

        int fifth() { return fourth() % 5; }

        int sixth() { return fifth() ^ 6; }

        int seventh() { return sixth() | 7; }

        int eighth() { return seventh() & 8; }
    }

    static final class Loader extends ClassLoader {
        private final String model;
        private int count;

        Loader(byte[] bytes) {
            model = new String(bytes, StandardCharsets.ISO_8859_1);
        }

        void addClass() throws ClassNotFoundException {
            String name = "Copy" + String.valueOf(10_000_000 + ++count).substring(1);
            byte[] bytes = model.replace("Copy0000000", name).getBytes(StandardCharsets.ISO_8859_1);
            Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this);
        }
    }

    static volatile boolean ending;
    static long sink;

    static void step(Loader loader, int number) throws Exception {
        sink += Split.mix(sink, 50_000) + Symbols.total(50_000);
        if (number % 10 != 0) return;
        loader.addClass();
        Thread thread = new Thread();
        thread.start();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Path programs = Paths.get(LargeApp.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Path copy = new File("lib" + i + ".so").getAbsoluteFile().toPath();
            System.load(Files.copy(programs.resolve("libsymbols.so"), copy).toString());
        }
        Loader loader = new Loader(Files.readAllBytes(programs.resolve("LargeApp$Copy0000000.class")));
        for (int i = 0; i < Integer.parseInt(args[1]); i++) loader.addClass();
        for (int i = 0; i < 1000; i++) step(loader, i);
        System.gc();
        new Thread(() -> {
            new java.util.Scanner(System.in).hasNext();
            ending = true;
        }).start();
        Thread.sleep(300);
        System.out.println("ready");
        long longest = 0;
        long last = System.nanoTime();
        for (int i = 0; !ending; i++) {
            step(loader, i);
            long now = System.nanoTime();
            longest = Math.max(longest, now - last);
            last = now;
        }
        System.out.println("longest_ns=" + longest);
    }
}
