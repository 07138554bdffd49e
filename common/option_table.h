/* The rows of the agent's options, for options.c. */
#pragma once
#include "common/control.h"
#include "common/option_value.h"
#include "common/units.h"

#define MIN_INTERVAL (100 * MICROSECOND)

/* Field, name, kind, default, the word for 0, least, most, the values in words, and meaning. The
 * words of value_word are in the order of their enum. */
#define OPTIONS(X)                                                                                 \
    X(interval, "interval", value_duration, "10ms", "off", MIN_INTERVAL, HOUR,                     \
      "100us to 1h, or off", "Sets java and native, unless they are given too")                    \
    X(java, "java", value_duration, "10ms", "off", MIN_INTERVAL, HOUR, "100us to 1h, or off",      \
      "One sample per this much CPU time in Java code and its stubs")                              \
    X(native, "native", value_duration, "10ms", "off", MIN_INTERVAL, HOUR, "100us to 1h, or off",  \
      "One sample per this much time running outside Java, or blocked in a native method")         \
    X(wait, "wait", value_duration, "off", "off", MIN_INTERVAL, HOUR, "100us to 1h, or off",       \
      "One sample per this much time parked, sleeping, or waiting for a monitor or a CPU")         \
    X(file, "file", value_file, "sampler-%p.jfr", "off", 0, PATH_MAX - 1, "a path, or off",        \
      "The recording; %p is the pid, %h the host, %t the time, %n the rotation")                   \
    X(stream, "stream", value_text, "off", "off", 0, PATH_MAX - 1, "a folder, or off",             \
      "A folder that the JDK's EventStream.openRepository can follow")                             \
    X(ring, "ring", value_ring, "off", "off", 1, INT64_MAX / 2,                                    \
      "a time such as 10m, a count, on or off",                                                    \
      "Keep the newest samples in memory for dump; on is 120,000. No file unless one is given")    \
    X(rotate, "rotate", value_rotation, "off", "off", 10 * MILLISECOND, INT64_MAX / 2,             \
      "a time from 10ms, a size from 64kb, or off", "Start a new file after this much")            \
    X(keep, "keep", value_count, "off", "off", 1, 10000, "1 to 10000, or off",                     \
      "With rotate: delete all but this many files")                                               \
    X(flush, "flush", value_duration, "1s", NULL, 10 * MILLISECOND, HOUR, "10ms to 1h",            \
      "The most that a crash can lose, and the delay of a stream")                                 \
    X(duration, "duration", value_duration, "off", "off", 1, INT64_MAX / 2,                        \
      "a time such as 30s, or off", "Stop after this long")                                        \
    X(depth, "depth", value_count, "2048", NULL, 1, 65536, "1 to 65536",                           \
      "Deepest stack kept; a deeper one keeps its leaf end")                                       \
    X(thread, "thread", value_globs, "*", "*", 0, sizeof((struct options *)0)->thread - 1,         \
      "globs joined by +, or off for all", "Sample only threads whose name matches one of these")  \
    X(slow, "slow", value_duration, "off", "off", MILLISECOND, 24 * HOUR, "1ms to 24h, or off",    \
      "Record tag and span scopes that last this long; with ring, save the samples around them")   \
    X(slow_file, "slow-file", value_file, "sampler-slow-%p-%t.jfr", "off", 0, PATH_MAX - 1,        \
      "a path, or off", "Where those samples go, at a limited rate")                               \
    X(counters, "counters", value_duration, "1s", "off", 10 * MILLISECOND, HOUR,                   \
      "10ms to 1h, or off", "Read the application's and the JVM's counters this often")            \
    X(compiler_counters, "compiler-counters", value_switch, "off", NULL, 0, 0,                     \
      "no value, on or off", "Count what C code adds on the JIT compiler's threads too")           \
    X(calls, "calls", value_methods, "off", "off", 0, sizeof((struct options *)0)->calls - 1,      \
      "globs joined by +, or off", "Count the entries and loop back-edges of matching methods")    \
    X(hot_entries, "hot-entries", value_count, "10000", "off", 1, INT64_MAX / 2,                   \
      "a count, or off", "A counted method is reported hot, once, at this many entries")           \
    X(hot_loops, "hot-loops", value_count, "100000", "off", 1, INT64_MAX / 2, "a count, or off",   \
      "The same, at this many back-edges")                                                         \
    X(hot_check, "hot-check", value_word, "async", NULL, 0, 0, "async or sync",                    \
      "Who notices that: the agent's thread, or the thread that crosses, with its stack")          \
    X(hot_delay, "hot-delay", value_duration, "0s", "0s", 0, 24 * HOUR, "0s to 24h",               \
      "With async: the first check comes after this long")                                         \
    X(hot_every, "hot-every", value_duration, "100ms", NULL, 10 * MILLISECOND, HOUR, "10ms to 1h", \
      "With async: the time between checks")                                                       \
    X(alloc, "alloc", value_size, "off", "off", 1024, GIGABYTE, "1kb to 1gb, or off",              \
      "One allocation sample per this many bytes (JDK 11 and later)")                              \
    X(live, "live", value_switch, "off", NULL, 0, 0, "no value, on or off",                        \
      "With alloc: also record which of the sampled objects survive")                              \
    X(lock, "lock", value_duration, "off", "off", MICROSECOND, HOUR, "1us to 1h, or off",          \
      "Record waits for monitors and java.util.concurrent locks that last this long")              \
    X(memory, "memory", value_size, "64mb", NULL, 8 * MEGABYTE, 64 * GIGABYTE, "8mb to 64gb",      \
      "Cap on the agent's tables and buffers")                                                     \
    X(timer, "timer", value_word, "auto", NULL, 0, 0, "auto, posix or perf",                       \
      "The kind of CPU timer that each thread gets")                                               \
    X(signal, "signal", value_signal, "auto", "auto", 0, 0,                                        \
      "auto, or a free signal such as SIGPROF or 27",                                              \
      "The signal that interrupts a thread for a sample")                                          \
    X(start, "start", value_switch, "on", NULL, 0, 0, "on or off",                                 \
      "With off, load and wait for sampler start")                                                 \
    X(control, "control", value_text, CONTROL_DEFAULT_FOLDER, "off", 0, CONTROL_FOLDER_MAX,        \
      "a folder, or off", "Where to put the socket that the tool talks to")                        \
    X(onerror, "onerror", value_word, "auto", NULL, 0, 0, "auto, exit or warn",                    \
      "Whether the JVM stops if recording cannot begin; auto does only for a bad option")          \
    X(quiet, "quiet", value_switch, "off", NULL, 0, 0, "no value, on or off", "Print only warnings")
