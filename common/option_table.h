/* The agent's options. Each row yields a field of struct options, its parsing, its entry in --help
 * and its line in docs/options.md. */
#pragma once
#include "common/control.h"
#include "common/units.h"
#include <limits.h>

#define MIN_INTERVAL (100 * MICROSECOND)
#define MIN_SLOW MILLISECOND

/* A socket's path has 107 bytes at most, which leaves this many for its folder. */
enum { CONTROL_FOLDER_MAX = 80, GLOBS_MAX = 1023 };

/* Whether `set` can change an option, and which value the agent samples with when its consumers ask
 * for different ones. */
enum option_sharing {
    SHARING_FIXED,   /* `set` cannot change the option. */
    SHARING_PRIVATE, /* It affects only its own consumer's output. */
    SHARING_FINEST,  /* The smallest value that is not off applies. */
    SHARING_LARGEST, /* The largest value applies; for a switch, `on` if any consumer has it on. */
    SHARING_UNION,   /* The globs of all consumers apply. */
};

/* The columns: the field, its enum option_sharing, the option's name, its kind of value
 * (option_value.h), its default, the word that stands for 0, the minimum and the maximum (for
 * text, of its length), the valid values in words, and a description. The words of a
 * value_word are in the order of their enum. */
#define OPTIONS(X)                                                                                 \
    X(interval, PRIVATE, "interval", value_duration, "10ms", "off", MIN_INTERVAL, HOUR,            \
      "100us to 1h, or off", "Sets java and native, unless they are given too")                    \
    X(java, FINEST, "java", value_duration, "10ms", "off", MIN_INTERVAL, HOUR,                     \
      "100us to 1h, or off", "One sample per this much CPU time in Java code and its stubs")       \
    X(native, FINEST, "native", value_duration, "10ms", "off", MIN_INTERVAL, HOUR,                 \
      "100us to 1h, or off",                                                                       \
      "One sample per this much time running outside Java, or blocked in a native method")         \
    X(wait, FINEST, "wait", value_duration, "off", "off", MIN_INTERVAL, HOUR,                      \
      "100us to 1h, or off",                                                                       \
      "One sample per this much time parked, sleeping, or waiting for a monitor or a CPU")         \
    X(file, FIXED, "file", value_file, "sampler-%p.jfr", "off", 0, PATH_MAX - 1, "a path, or off", \
      "The recording; %p is the pid, %h the host, %t the time, %n the rotation")                   \
    X(stream, FIXED, "stream", value_text, "off", "off", 0, PATH_MAX - 1, "a folder, or off",      \
      "A folder that the JDK's EventStream.openRepository can follow")                             \
    X(ring, FIXED, "ring", value_ring, "off", "off", 1, INT64_MAX / 2,                             \
      "a time such as 10m, a count, on or off",                                                    \
      "Keep the newest samples in memory for dump; on is 120,000. No file unless one is given")    \
    X(rotate, FIXED, "rotate", value_rotation, "off", "off", 10 * MILLISECOND, INT64_MAX / 2,      \
      "a time from 10ms, a size from 64kb, or off", "Start a new file after this much")            \
    X(keep, FIXED, "keep", value_count, "off", "off", 1, 10000, "1 to 10000, or off",              \
      "With rotate: delete all but this many files")                                               \
    X(flush, FIXED, "flush", value_duration, "1s", NULL, 10 * MILLISECOND, HOUR, "10ms to 1h",     \
      "The most that a crash can lose, and the delay of a stream")                                 \
    X(duration, FIXED, "duration", value_duration, "off", "off", 1, INT64_MAX / 2,                 \
      "a time such as 30s, or off", "Stop after this long")                                        \
    X(depth, FIXED, "depth", value_count, "2048", NULL, 1, 65536, "1 to 65536",                    \
      "Deepest stack kept; a deeper one keeps its leaf end")                                       \
    X(thread, UNION, "thread", value_globs, "*", "*", 0, GLOBS_MAX,                                \
      "globs joined by +, or off for all", "Sample only threads whose name matches one of these")  \
    X(recompile, PRIVATE, "recompile", value_switch, "on", NULL, 0, 0, "on or off",                \
      "After an attach, have hot methods compiled again, to tell what is inlined in them")         \
    X(slow, FINEST, "slow", value_duration, "off", "off", MIN_SLOW, 24 * HOUR,                     \
      "1ms to 24h, or off",                                                                        \
      "Record scopes and timed calls that last this long; with ring, save the samples around "     \
      "them")                                                                                      \
    X(slow_file, FIXED, "slow-file", value_file, "sampler-slow-%p-%t.jfr", "off", 0, PATH_MAX - 1, \
      "a path, or off", "Where those samples go, at a limited rate")                               \
    X(counters, FINEST, "counters", value_duration, "1s", "off", 10 * MILLISECOND, HOUR,           \
      "10ms to 1h, or off", "Read the application's and the JVM's counters this often")            \
    X(compiler_counters, LARGEST, "compiler-counters", value_switch, "off", NULL, 0, 0,            \
      "no value, on or off", "Count what C code adds on the JIT compiler's threads too")           \
    X(calls, UNION, "calls", value_methods, "off", "off", 0, GLOBS_MAX,                            \
      "globs joined by +, or off", "Count the entries and loop back-edges of matching methods")    \
    X(hot_entries, PRIVATE, "hot-entries", value_count, "10000", "off", 1, INT64_MAX / 2,          \
      "a count, or off", "A counted method is reported hot, once, at this many entries")           \
    X(hot_loops, PRIVATE, "hot-loops", value_count, "100000", "off", 1, INT64_MAX / 2,             \
      "a count, or off", "The same, at this many back-edges")                                      \
    X(hot_check, LARGEST, "hot-check", value_word, "async", NULL, 0, 0, "async or sync",           \
      "Who notices that: the agent's thread, or the thread that crosses, with its stack")          \
    X(hot_delay, PRIVATE, "hot-delay", value_duration, "0s", "0s", 0, 24 * HOUR, "0s to 24h",      \
      "With async: the first check comes after this long")                                         \
    X(hot_every, PRIVATE, "hot-every", value_duration, "100ms", NULL, 10 * MILLISECOND, HOUR,      \
      "10ms to 1h", "With async: the time between checks")                                         \
    X(latency, UNION, "latency", value_methods, "off", "off", 0, GLOBS_MAX,                        \
      "globs joined by +, or off", "Time each call of matching methods, for percentiles")          \
    X(alloc, FINEST, "alloc", value_size, "off", "off", 1024, GIGABYTE, "1kb to 1gb, or off",      \
      "One allocation sample per this many bytes (JDK 11 and later)")                              \
    X(live, LARGEST, "live", value_switch, "off", NULL, 0, 0, "no value, on or off",               \
      "With alloc: also record which of the sampled objects survive")                              \
    X(live_gc, PRIVATE, "live-gc", value_switch, "off", NULL, 0, 0, "no value, on or off",         \
      "With live: start a young collection when the JVM has had none for some seconds")            \
    X(lock, FINEST, "lock", value_duration, "off", "off", MICROSECOND, HOUR, "1us to 1h, or off",  \
      "Record waits for monitors and java.util.concurrent locks that last this long")              \
    X(targets, LARGEST, "targets", value_switch, "off", NULL, 0, 0, "no value, on or off",         \
      "Label a wait in native code with the peer's address or the file's path")                    \
    X(cpu_load, FINEST, "cpu-load", value_duration, "1s", "off", 100 * MILLISECOND, HOUR,          \
      "100ms to 1h, or off", "Read the CPU quota and the load of the machine this often")          \
    X(pauses, LARGEST, "pauses", value_switch, "off", NULL, 0, 0, "no value, on or off",           \
      "Record safepoints, allocation stalls, waits for class initialisation, and deoptimisations") \
    X(memory, FIXED, "memory", value_size, "64mb", NULL, 8 * MEGABYTE, 64 * GIGABYTE,              \
      "8mb to 64gb", "Cap on the agent's tables and buffers")                                      \
    X(timer, FIXED, "timer", value_word, "auto", NULL, 0, 0, "auto, posix or perf",                \
      "The kind of CPU timer that each thread gets")                                               \
    X(signal, FIXED, "signal", value_signal, "auto", "auto", 0, 0,                                 \
      "auto, or a free signal such as SIGPROF or 27",                                              \
      "The signal that interrupts a thread for a sample")                                          \
    X(start, FIXED, "start", value_switch, "on", NULL, 0, 0, "on or off",                          \
      "With off, load and wait for sampler start")                                                 \
    X(control, FIXED, "control", value_text, CONTROL_DEFAULT_FOLDER, "off", 0, CONTROL_FOLDER_MAX, \
      "a folder, or off", "Where to put the socket that the tool talks to")                        \
    X(onerror, FIXED, "onerror", value_word, "auto", NULL, 0, 0, "auto, exit or warn",             \
      "Whether the JVM stops if recording cannot begin; auto does only for a bad option")          \
    X(quiet, FIXED, "quiet", value_switch, "off", NULL, 0, 0, "no value, on or off",               \
      "Print only warnings")
