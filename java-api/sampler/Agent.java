package sampler;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The interface between these classes and the agent, whose side is agent/api/java.c. Each class loader can have its own
 * copy of these classes, and a jar can be older than the agent, so no name or meaning here may change.
 */
final class Agent {
    /** Guards the lists of tags, metrics and slot levels, and their registration with the agent. */
    static final Object LOCK = new Object();

    private static final int PROTOCOL = 1;

    /** The number by which the agent knows this copy of the classes, or -1 while there is no agent. */
    private static volatile int client = -1;

    static {
        try {
            client = link(PROTOCOL);
        } catch (UnsatisfiedLinkError | IllegalStateException noAgent) {
            // An agent that is loaded later calls connect().
        }
    }

    private Agent() { }

    static int client() {
        return client;
    }

    /**
     * Registers all slots, tags and metrics with a newly loaded agent. Throws UnsatisfiedLinkError if there is none.
     */
    static void connect() {
        if (client >= 0) return;
        Slots.initialize();
        Tag.initialize();
        Metric.initialize();
        synchronized (LOCK) {
            if (client >= 0) return;
            int number = link(PROTOCOL);
            Slots.registerAll(number);
            Tag.registerAll(number);
            Metric.registerAll(number);
            client = number;
        }
    }

    /** Called by the agent. Returns the metric's value: a Long, a String, or null for no value. */
    static Object read(int metric) {
        return Metric.at(metric).read();
    }

    /** Called by the agent. Returns three elements for each thread's part of a counter: name, thread id and count. */
    static Object[] readByThread(int metric) {
        return Slots.byThread((Counter) Metric.at(metric));
    }

    /** The JVM finds this method in the agent's library by its name. The call registers the other native methods. */
    private static native int link(int protocol);

    static native void addLevel(int client, int level, ByteBuffer slots);

    static native void addTag(int client, int tag, String name);

    /**
     * A name that clashes throws IllegalArgumentException. With `isLate`, the metric was made before the agent came,
     * and a clash only gets a warning.
     */
    static native void addMetric(int client, int metric, String name, int kind, int unit, boolean isLate);

    static native void endSlowScope(int client, int tag, long traceHigh, long traceLow, long span, long start,
            long nanos);

    /** Starts, changes, dumps or stops the recording. The argument is UTF-8, and ends in a NUL. */
    static native void steer(int verb, byte[] argument) throws IOException;
}
