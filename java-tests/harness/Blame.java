package harness;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;

/** The sampler.LockBlame events of one scene of programs/Holding. */
public record Blame(String scene, List<RecordedEvent> events) {
    public static Jvm holding(Jdk jdk, Object... scenes) {
        Object[] program = new Object[scenes.length + 1];
        program[0] = "Holding";
        System.arraycopy(scenes, 0, program, 1, scenes.length);
        return new Jvm(jdk, program);
    }

    public static Blame of(Recording recording, String scene) {
        return new Blame(scene, recording.events("sampler.LockBlame").stream()
                .filter(event -> event.getThread("waiter").getJavaName().startsWith(scene + ".")).toList());
    }

    private double sum(Predicate<RecordedEvent> condition) {
        return events.stream().filter(condition).mapToDouble(event -> event.getLong("weight")).sum();
    }

    public double share(Predicate<RecordedEvent> condition) {
        return sum(condition) / sum(event -> true);
    }

    public double share(String method) {
        return share(event -> Stack.of(event.getStackTrace()).holds("Holding." + method));
    }

    /** The share that has a marker instead of an owner's stack. */
    public double shareOfMarker(String marker) {
        return share(event -> event.getStackTrace().getFrames().get(0).getMethod().getName().equals(marker));
    }

    public double trueShare(Outcome truth, String method) {
        return (double) truth.number(scene + "." + method) / truth.number(scene + ".waited");
    }

    /** The blame over the time that the program's threads waited. */
    public double coverage(Outcome truth) {
        return sum(event -> true) / truth.number(scene + ".waited");
    }

    /** The blame of that method over the time for which it kept threads waiting. */
    public double coverage(Outcome truth, String method) {
        return share(method) * sum(event -> true) / truth.number(scene + "." + method);
    }

    /** How many samples of one weight would be as exact. It fails if there are hardly any. */
    public double effectiveCount() {
        double count = Math.pow(sum(event -> true), 2)
                / events.stream().mapToDouble(event -> Math.pow(event.getLong("weight"), 2)).sum();
        if (!(count >= 10)) throw new AssertionError("too few samples: " + this);
        return count;
    }

    @Override
    public String toString() {
        Map<String, Long> byStack = events.stream().collect(Collectors.groupingBy(
                event -> Stack.of(event.getStackTrace()).toString(), TreeMap::new,
                Collectors.summingLong(event -> event.getLong("weight") / 1_000_000)));
        return scene + ", " + events.size() + " events, in ms: " + byStack;
    }
}
