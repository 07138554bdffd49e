/** Computes under args[1] frames for four fifths of its time, and prints the CPU time of that part. */
public final class DeepAndShallow {
    static long deepNanos;

    static void descend(int frames) {
        if (frames > 1) {
            descend(frames - 1);
        } else {
            Burn.java(40);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Work.repeat(args, () -> {
            long start = Work.cpuNanos();
            descend(Integer.parseInt(args[1]));
            deepNanos += Work.cpuNanos() - start;
            Burn.java(10);
        });
        System.out.println("deep_ns=" + deepNanos);
    }
}
