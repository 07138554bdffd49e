package harness;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A set of samples, to narrow down and add up. */
public record Samples(List<Sample> list) {
    public Samples where(Predicate<Sample> condition) {
        return new Samples(list.stream().filter(condition).toList());
    }

    public Samples onThread(String name) {
        return where(sample -> sample.threadName().equals(name));
    }

    public Samples ofType(String type) {
        return where(sample -> sample.type().equals(type));
    }

    public Samples tagged(String vmTag) {
        return where(sample -> vmTag.equals(sample.vmTag()));
    }

    public Samples holding(String frame) {
        return where(sample -> sample.stack().holds(frame));
    }

    public Samples lacking(String frame) {
        return where(sample -> !sample.stack().holds(frame));
    }

    public Samples endingIn(String frame) {
        return where(sample -> sample.stack().endsIn(frame));
    }

    public int count() {
        return list.size();
    }

    public long nanos() {
        return list.stream().mapToLong(Sample::weight).sum();
    }

    /** The share of the time, from 0 to 1, in the samples that meet the condition. */
    public double share(Predicate<Sample> condition) {
        return (double) where(condition).nanos() / nanos();
    }

    /** How many samples of equal weight would give a share as precisely as these do. */
    public double effectiveCount() {
        return Math.pow(nanos(), 2) / list.stream().mapToDouble(sample -> Math.pow(sample.weight(), 2)).sum();
    }

    /** The commonest stacks, for a failure's message. */
    @Override
    public String toString() {
        Map<String, Long> counts = list.stream().collect(Collectors.groupingBy(
                sample -> "[" + sample.threadName() + "] [" + sample.state() + "] [" + sample.vmTag() + "] "
                        + sample.stack(), Collectors.counting()));
        return count() + " samples, " + nanos() / 1_000_000 + " ms" + counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed()).limit(5)
                .map(entry -> "\n  " + entry.getValue() + " " + entry.getKey()).collect(Collectors.joining());
    }
}
