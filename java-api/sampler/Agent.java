package sampler;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * All that passes between these classes and the agent, whose side is agent/api/java.c. Each class loader can have its
 * own copy of them, and a jar can be older than the agent, so nothing here may change its meaning.
 */
final class Agent {
    /** Guards the lists of names and levels, and their telling to the agent. */
    static final Object LOCK = new Object();

    private static final int PROTOCOL = 1;

    /** The number of this copy in the agent, or -1. */
    private static volatile int client = -1;

    static {
        try {
            client = link(PROTOCOL);
        } catch (UnsatisfiedLinkError | IllegalStateException noAgent) {
            // One that comes later calls connect.
        }
    }

    private Agent() { }

    static int client() {
        return client;
    }

    /** Tells an agent that has just come all that there is. Throws UnsatisfiedLinkError if there is none. */
    static void connect() {
        if (client >= 0) return;
        Slots.initialize();
        Tag.initialize();
        Metric.initialize();
        synchronized (LOCK) {
            if (client >= 0) return;
            int number = link(PROTOCOL);
            Slots.tellAll(number);
            Tag.tellAll(number);
            Metric.tellAll(number);
            client = number;
        }
    }

    /** For the agent: a Long, a String, or null for no value. */
    static Object read(int metric) {
        return Metric.at(metric).read();
    }

    /** For the agent: a counter's parts, each as a name, a thread's id and a count. */
    static Object[] readByThread(int metric) {
        return Slots.byThread((Counter) Metric.at(metric));
    }

    /** The JVM finds this one in the agent's library. It binds the others. */
    private static native int link(int protocol);

    static native void addLevel(int client, int level, ByteBuffer slots);

    static native void addTag(int client, int tag, String name);

    /** A name that clashes throws IllegalArgumentException or, if that comes too late, gets a warning. */
    static native void addMetric(int client, int metric, String name, int kind, int unit, boolean isLate);

    static native void endSlowScope(int client, int tag, long traceHigh, long traceLow, long span, long start,
            long nanos);

    /** The argument is UTF-8, and ends in a NUL. */
    static native void steer(int verb, byte[] argument) throws IOException;
}
