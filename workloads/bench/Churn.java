/** Does nothing but allocate objects, 40 frames deep: small ones, unless -Dlongs=N says. A step is 32 MB. */
public final class Churn {
    static final int LONGS = Integer.getInteger("longs", 6);
    static Object sink;

    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
            return;
        }
        for (int i = 0; i < 4_000_000 / (LONGS + 2); i++) sink = new long[LONGS];
    }

    public static void main(String[] args) throws InterruptedException {
        Work.repeat(args, () -> descend(35));
    }
}
