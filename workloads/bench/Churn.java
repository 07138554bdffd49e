/** Does nothing but allocate small objects, 40 frames deep. A step is 32 MB. */
public final class Churn {
    static Object sink;

    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
            return;
        }
        for (int i = 0; i < 500_000; i++) sink = new long[6];
    }

    public static void main(String[] args) throws InterruptedException {
        Work.repeat(args, () -> descend(35));
    }
}
