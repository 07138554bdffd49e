import sampler.Counter;
import sampler.Tag;

/** Uses the C API through JNI, mixed with the Java API. */
@SuppressWarnings("try")
public final class FromC {
    static native void start();

    static native void work();

    static native void finish();

    static void calledBack() {
        Burn.java(300);
        try (Tag.Scope tag = Tag.of("inner java").enter()) {
            inner();
        }
    }

    static void inner() {
        Burn.java(300);
    }

    public static void main(String[] args) {
        System.loadLibrary("from_c");
        start();
        Counter.of("both.count").add(5);
        try (Tag.Scope tag = Tag.of("outer java").enter(); Tag.Scope span = Tagged.span(3)) {
            work();
        }
        finish();
    }
}
