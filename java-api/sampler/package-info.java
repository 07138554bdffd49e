/**
 * Ties the profiler's samples to the application's own work.
 *
 * <p>{@link sampler.Tag} marks what a thread is working on. {@link sampler.Counter}, {@link sampler.Gauge},
 * {@link sampler.Variable} and {@link sampler.Constant} put numbers and text beside the samples, and into the JVM's
 * PerfData. {@link sampler.Sampler} starts and stops recordings. All of it is thread-safe, and all but {@code Sampler}
 * works with no agent loaded: tags then have no effect, and counters still count.
 *
 * <p>The name of a counter, gauge, variable or constant has up to 128 letters, digits, {@code _} and {@code -}, in
 * parts joined by dots. It must not begin with {@code java.}, {@code sun.}, {@code com.sun.} or {@code sampler.}, which
 * are taken. There can be 1,024 of them.
 */
package sampler;
