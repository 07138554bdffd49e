import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.atomic.AtomicReference;
import sampler.Sampler;

/** Acts as another agent, which redefines classes before, during and after the times when `calls` retransforms them. */
public final class HotSwap {
    private static final AtomicReference<Work.Step> NEXT_HOOK = new AtomicReference<>();

    private static volatile int unsoundFiles;

    static {
        System.loadLibrary("hot_swap");
    }

    static final class WhileCounted {
        static String edition() { return "edition 0"; }
    }

    static final class WhileIdle {
        static String edition() { return "edition 0"; }
    }

    static final class AtOnce {
        static String edition() { return "edition 0"; }
    }

    static class Base {
        static String edition() { return "edition 0"; }
    }

    /** Is loaded after its superclass was redefined, so its version lags behind. */
    static final class Late extends Base {
        static String edition() { return "edition 0"; }
    }

    static final class Untouched {
        static String edition() { return "edition 0"; }
    }

    /** How often the class has been redefined or retransformed. */
    static native int version(Class<?> type);

    private static native void watch(Class<?> type);

    private static native int redefine(Class<?> type, byte[] file);

    /** Runs the step in the middle of the class's next redefinition or retransformation. */
    static void duringChangeOf(Class<?> type, Work.Step step) {
        NEXT_HOOK.set(step);
        watch(type);
    }

    static void onClassFile(boolean isSound) throws Exception {
        if (!isSound) unsoundFiles++;
        Work.Step step = NEXT_HOOK.getAndSet(null);
        if (step != null) step.run();
    }

    private static void swap(Class<?> type, int edition) throws Exception {
        byte[] file = Files.readAllBytes(Paths.get(type.getResource(type.getName() + ".class").toURI()));
        String text = new String(file, StandardCharsets.ISO_8859_1).replace("edition 0", "edition " + edition);
        int error = redefine(type, text.getBytes(StandardCharsets.ISO_8859_1));
        if (error != 0) throw new IllegalStateException("RedefineClasses gave " + error);
    }

    private static String editions() {
        return (WhileCounted.edition() + WhileIdle.edition() + AtOnce.edition() + Untouched.edition())
                .replace("edition ", "");
    }

    /** The command reads the class's bytes, and then has to wait for the redefinition. */
    private static void swapDuring(Runnable command, Class<?> type, int edition) throws Exception {
        Thread change = new Thread(command);
        duringChangeOf(type, () -> {
            change.start();
            change.join(500);
        });
        swap(type, edition);
        change.join();
    }

    public static void main(String[] args) throws Exception {
        String calls = "calls=HotSwap$*.edition";
        editions();
        swap(Base.class, 4);
        Late.edition();
        Sampler.start("file=off,quiet");
        swapDuring(() -> Sampler.set(calls), Late.class, 5);
        swap(WhileCounted.class, 1);
        Sampler.stop();
        swap(WhileIdle.class, 2);
        Sampler.start("file=off,quiet," + calls);

        swapDuring(() -> Sampler.set(calls + ",hot-check=sync"), AtOnce.class, 3);
        Sampler.stop();

        Sampler.start("file=recording.jfr,quiet," + calls);
        System.out.println("counted=" + editions());
        Sampler.stop();
        System.out.println("stopped=" + editions() + "\nunsound=" + unsoundFiles);
        System.out.println("late=" + Late.edition().replace("edition ", ""));
    }
}
