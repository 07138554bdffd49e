package harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedStackTrace;

/** Frames from root to leaf. */
public record Stack(List<Frame> frames, boolean truncated) {
    public static Stack of(RecordedStackTrace trace) {
        if (trace == null) return new Stack(List.of(), false);
        List<Frame> frames = new ArrayList<>(trace.getFrames().stream().map(Frame::of).toList());
        Collections.reverse(frames);
        return new Stack(frames, trace.isTruncated());
    }

    public List<String> names() {
        return frames.stream().map(Frame::name).toList();
    }

    public Optional<Frame> find(String name) {
        return frames.stream().filter(frame -> frame.name().equals(name)).findFirst();
    }

    public boolean holds(String name) {
        return find(name).isPresent();
    }

    /** Whether these frames occur in this order, with any others between them. */
    public boolean holdsInOrder(String... names) {
        int found = 0;
        for (Frame frame : frames) {
            if (found < names.length && frame.name().equals(names[found])) found++;
        }
        return found == names.length;
    }

    /** Whether these frames occur with none between them. */
    public boolean holdsChain(String... names) {
        return Collections.indexOfSubList(names(), List.of(names)) >= 0;
    }

    public Frame leaf() {
        return frames.get(frames.size() - 1);
    }

    public boolean endsIn(String name) {
        return !frames.isEmpty() && leaf().name().equals(name);
    }

    /** Whether there are frames, and the recording holds the name of each. */
    public boolean isNamed() {
        return !frames.isEmpty() && frames.stream().noneMatch(frame -> frame.name().isEmpty());
    }

    /** Whether the stack starts with a marker frame, which says that its root is missing, and why. */
    public boolean isMarked() {
        return truncated && !frames.isEmpty() && frames.get(0).name().matches("\\[(truncated|incomplete: .+)]");
    }

    @Override
    public String toString() {
        return frames.stream().map(Frame::name).collect(Collectors.joining(";"));
    }
}
