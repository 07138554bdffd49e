package harness;

/**
 * Bounds for the random error of a figure that is estimated from samples. Each is four standard deviations of random
 * sampling, which a correct profiler exceeds once in 15,000 checks. Periodic sampling varies less than that.
 */
public final class SamplingError {
    private static final double DEVIATIONS = 4;

    private SamplingError() { }

    /** The bound for a share, from 0 to 1, of this many samples. */
    public static double ofShare(double share, double samples) {
        return DEVIATIONS * Math.sqrt(share * (1 - share) / samples);
    }

    /** The bound for a count of samples. */
    public static double ofCount(double expected) {
        return DEVIATIONS * Math.sqrt(expected);
    }

    /** The most that a count can be by the same chance, where so few are expected that deviations say nothing. */
    public static int mostOfRareCount(double expected) {
        int count = 0;
        double chance = Math.exp(-expected);
        for (double above = 1 - chance; above > 1.0 / 15_000; above -= chance) chance *= expected / ++count;
        return count;
    }
}
