import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Paths;
import sampler.Sampler;
import sampler.Tag;

/**
 * Controls its own recordings through the Java API, and prints each refusal. With an argument, it first makes a
 * recording from a separate class loader.
 */
@SuppressWarnings("try")
public final class ApiControl {
    static void attempt(Runnable step) {
        try {
            step.run();
            System.out.println("accepted");
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getSimpleName() + ": " + e.getMessage());
        }
    }

    static void first() {
        Burn.repeat(300, Split::inNative);
    }

    static void second() {
        Burn.java(300);
    }

    public static void once() {
        Sampler.start("interval=4ms,file=apart.jfr");
        first();
        Sampler.stop();
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            URL[] path = {Tag.class.getProtectionDomain().getCodeSource().getLocation(),
                ApiControl.class.getProtectionDomain().getCodeSource().getLocation()};
            new URLClassLoader(path, null).loadClass("ApiControl").getMethod("once").invoke(null);
            Sampler.start("interval=4ms,file=recording.jfr");
            Tagged.own();
            return;
        }
        try (Tag.Scope early = Tag.of("early").enter()) {
            attempt(Sampler::stop);
            attempt(() -> Sampler.start("intervall=1ms"));
            Sampler.start("interval=4ms,ring=on,file=recording.jfr");
            attempt(() -> Sampler.start(""));
            first();
            Sampler.dump(Paths.get("dump.jfr"));
            attempt(() -> Sampler.dump(Paths.get("no/such/folder.jfr")));
            attempt(() -> Sampler.set("depth=5"));
            Sampler.set("java=5ms");
            second();
            Sampler.stop();
            Burn.java(50);
        }
        System.out.println("leftover_files=" + new File(System.getProperty("java.io.tmpdir"))
                .list((in, name) -> name.startsWith("sampler-")).length);
    }
}
