package bench;

/** Scales run times and repetitions. QUICK only shows that the benchmark works. */
enum RunLength {
    FULL(1),
    QUICK(0.05);

    private final double scale;

    RunLength(double scale) {
        this.scale = scale;
    }

    double seconds(double full) {
        return Math.max(0.3, full * scale);
    }

    int count(int full) {
        return (int) Math.ceil(full * scale);
    }
}
