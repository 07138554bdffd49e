/* The JVMs of a profile, and which recordings are of the same one. A pid does not tell: in
 * containers many JVMs have the same. */
#pragma once
#include "cli/base/range.h"
#include <stdbool.h>

struct profile;

/* Which recording of a diff. Outside a diff, everything is SIDE_AFTER. */
enum side { SIDE_AFTER, SIDE_BEFORE, SIDE_COUNT };

/* Each has its own idea of when a JVM started. */
enum recorder {
    RECORDER_AGENT, /* The start of the process, as the kernel gives it. */
    RECORDER_JDK,   /* When the JVM had initialised itself. */
    RECORDER_ASYNC, /* async-profiler, and Datadog's fork of it: the file time of /proc/PID. */
    RECORDER_COPY,  /* --portable: any of those. */
    RECORDER_COUNT,
};

#define UNKNOWN_JVM "unknown"

struct jvm {
    uint32_t name, version; /* Name numbers: the main class or jar, and the JVM's release. */
    /* Each of these is 0 if unknown. */
    uint64_t pid;
    uint64_t id;                     /* The agent's jvmId. */
    uint64_t starts[RECORDER_COUNT]; /* In milliseconds since 1970. */
    bool is_file;                    /* It stands for a file that names no JVM, and has its name. */
    struct range extent;             /* The time that its chunks span, within the selected range. */

    /* Set by profile_add_jvm. */
    enum side side;
    uint64_t recorded_nanos; /* The length of `extent`, without gaps between chunks. */
    uint64_t last_seen;      /* The end of `extent`, whatever the selected range. */
    uint64_t key;            /* A hash, which is the same in each pass over the files. */
    uint32_t namesakes;      /* How many earlier JVMs of its side have this name and pid. */
};

/* Finds or adds the JVM on the profile's current side, extends its time by jvm.extent, and returns
 * its number. What lies in `counted` does not add to its recorded time again. */
uint32_t profile_add_jvm(struct profile *profile, struct jvm jvm, struct range counted);

/* Whether neither their pids nor their names tell the two apart. */
bool jvm_is_alike(const struct profile *profile, const struct jvm *a, const struct jvm *b);

/* Its start by the first recorder that gives one, in milliseconds since 1970; or 0. */
uint64_t jvm_start(const struct jvm *jvm);

/* "4711"; or "1#2" for the second JVM with that name and pid. Empty if there is nothing to show. */
struct pid_text {
    char text[40];
};

struct pid_text jvm_pid_text(const struct jvm *jvm);

/* The range that spans the extents of all selected JVMs. */
struct range profile_recorded(const struct profile *profile);

/* Its JDK's feature release, such as 8 or 21; 0 if unknown. */
long jvm_release(const struct profile *profile, const struct jvm *jvm);

/* Whether the agent can record allocations in it. */
bool jvm_samples_heap(const struct profile *profile, const struct jvm *jvm);
