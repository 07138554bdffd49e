import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import jdk.jfr.consumer.EventStream;
import jdk.jfr.consumer.RecordedEvent;

/**
 * Follows the stream folder args[0] with the JDK's own reader, until the standard input ends. Prints
 * each CPU sample's time, its delay in milliseconds, its thread and its leaf.
 */
public final class StreamReader {
    static void print(RecordedEvent event) {
        System.out.println(event.getStartTime() + " " + Duration.between(event.getStartTime(), Instant.now()).toMillis()
                + " " + event.getThread("sampledThread").getJavaThreadId()
                + " " + event.getStackTrace().getFrames().get(0).getMethod().getName());
    }

    public static void main(String[] args) throws IOException {
        EventStream stream = EventStream.openRepository(Path.of(args[0]));
        stream.onEvent("jdk.ExecutionSample", StreamReader::print);
        stream.startAsync();
        System.in.read();
        Runtime.getRuntime().halt(0);
    }
}
