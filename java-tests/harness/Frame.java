package harness;

import java.util.Set;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;

/** One frame, named as in collapsed stacks: pkg.Class.method for Java, and the bare name otherwise. */
public record Frame(String name, String kind, int line, int bytecodeIndex, RecordedClass owner) {
    private static final Set<String> JAVA_KINDS = Set.of("Interpreted", "C1 compiled", "JIT compiled", "Inlined");

    static Frame of(RecordedFrame frame) {
        RecordedMethod method = frame.getMethod();
        if (method == null || method.getName() == null || method.getType() == null) {
            return new Frame("", frame.getType(), -1, -1, null);
        }
        String prefix = JAVA_KINDS.contains(frame.getType()) ? method.getType().getName() + "." : "";
        return new Frame(prefix + method.getName(), frame.getType(), frame.getLineNumber(),
                frame.getBytecodeIndex(), method.getType());
    }

    /** The file name of a native frame's library; for any other frame, the name of its class. */
    public String library() {
        String path = owner.hasField("libraryPath") ? owner.getString("libraryPath") : null;
        return path != null && owner.getName().equals("stripped") ? path.replaceAll(".*/", "") : owner.getName();
    }

    public boolean isJava() {
        return JAVA_KINDS.contains(kind);
    }
}
