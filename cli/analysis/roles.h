/* What a method's name says about the stacks that it is on. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* A kind of work that the code below a site does. If a stack has several, the first one applies. */
enum operation {
    OPERATION_NONE,
    OPERATION_LOGGING,
    OPERATION_POOL,
    OPERATION_EXPLICIT_GC,
    OPERATION_CONNECT_DATABASE,
    OPERATION_DATABASE,
    OPERATION_HTTP_CLIENT,
    OPERATION_SERIALIZER_SETUP,
    OPERATION_PROVIDER_LOOKUP,
    OPERATION_CLASS_LOADING,
    OPERATION_REGEX_COMPILE,
    OPERATION_EXCEPTION,
    OPERATION_STACK_TRACE,
    OPERATION_THREAD_START,
    OPERATION_PROCESS_START,
    OPERATION_REFLECTIVE_LOOKUP,
    OPERATION_REGEX_MATCH,
    OPERATION_COUNT,
};

extern const struct operation_spec {
    const char *name;
    /* A healthy program spends next to no time on it, so a small share is worth a finding. */
    bool is_overhead;
    const char *globs;
} operations[OPERATION_COUNT];

/* What a blocked thread waits for. */
enum wait {
    WAIT_NONE, /* It is running. */
    WAIT_ACCEPT,
    WAIT_SELECT,
    WAIT_SOCKET_READ,
    WAIT_SOCKET_WRITE,
    WAIT_CONNECT,
    WAIT_DNS,
    WAIT_FILE_READ,
    WAIT_FILE_WRITE,
    WAIT_FILE_SYNC,
    WAIT_FILE_OTHER,
    WAIT_QUEUE_TAKE,
    WAIT_QUEUE_PUT,
    WAIT_FUTURE,
    WAIT_THREADS,
    WAIT_PROCESS,
    WAIT_SEMAPHORE,
    WAIT_LOCK,
    WAIT_CONDITION,
    WAIT_SLEEP,
    WAIT_OBJECT,
    WAIT_PARK,
    WAIT_MONITOR,
    WAIT_NATIVE,
    WAIT_JVM,
    WAIT_CPU,
    WAIT_CARRIER,
    WAIT_COUNT,
};

static inline bool wait_is_io(enum wait wait) {
    return wait >= WAIT_ACCEPT && wait <= WAIT_FILE_OTHER;
}

static inline bool wait_is_for_signal(enum wait wait) {
    return wait == WAIT_CONDITION || wait == WAIT_OBJECT || wait == WAIT_PARK;
}

extern const struct wait_spec { const char *name, *globs; } waits[WAIT_COUNT];

enum {
    ROLE_AWAITS_TASK = 1 << 0,  /* A thread pool's wait for its next task. */
    ROLE_RUNS_TASK = 1 << 1,    /* What it calls is one task of a thread pool. */
    ROLE_RUNS_REQUEST = 1 << 2, /* What it calls is work that someone waits for. */
    ROLE_MAIN = 1 << 3,
    ROLE_WRAPS_WAIT = 1 << 4, /* Its name says that it is there to wait. */
    ROLE_MAKES_EXCEPTION = 1 << 5,
    ROLE_EVENT_LOOP = 1 << 6,    /* Its thread serves many connections, and must not block. */
    ROLE_STOPS_THREADS = 1 << 7, /* It asks the JVM for a safepoint, and waits for that. */
};

struct role {
    uint8_t operation, wait, flags;
};

struct role role_of(const char *method);
