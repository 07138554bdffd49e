import java.util.Random;

/** Takes a new path of args[1] frames at each step, so that hardly two samples share a stack. */
public final class RandomStacks {
    static final Random random = new Random(1);

    static long left(int frames) { return turn(frames) + 1; }

    static long right(int frames) { return turn(frames) + 2; }

    static long turn(int frames) {
        if (frames == 0) return Split.mix(Burn.sink, 20_000);
        return random.nextBoolean() ? left(frames - 2) : right(frames - 2);
    }

    public static void main(String[] args) throws Exception {
        int frames = Integer.parseInt(args[1]);
        Work.repeat(args, () -> Burn.sink += turn(frames));
    }
}
