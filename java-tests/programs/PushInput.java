import sampler.Tag;

/** Makes recordings that `sampler push` has to split. args[0] is "tagged", or "sprawling" for many deep stacks. */
public final class PushInput {
    static volatile Object kept;

    static void zero(int path, int frames) { branch(path, frames); }

    static void one(int path, int frames) { branch(path, frames); }

    /** Allocates more than a small TLAB holds, under a stack of zero() and one() that spells `path` in binary. */
    static void branch(int path, int frames) {
        if (frames == 0) {
            kept = new byte[20_000];
        } else if (path % 2 == 0) {
            zero(path / 2, frames - 2);
        } else {
            one(path / 2, frames - 2);
        }
    }

    static void pad(int path, int frames) {
        if (frames == 0) {
            branch(path, 26);
        } else {
            pad(path, frames - 1);
        }
    }

    @SuppressWarnings("try")
    public static void main(String[] args) throws Exception {
        if (args[0].equals("tagged")) {
            try (Tag.Scope tag = Tag.of("pay, {now}=\u00fc").enter(); Tag.Scope span = Tag.span(1, 2, 0xabc)) {
                Burn.java(150);
                Thread.sleep(300);
            }
            Burn.java(50);
            return;
        }
        for (int path = 0; path < 16_500; path++) branch(path, 30);
        for (int path = 0; path < 8_000; path++) pad(path, 120);
        for (int frames = 960; frames < 980; frames++) pad(0, frames);
        MixedLoad.together(3, MixedLoad::holdMonitor);
    }
}
