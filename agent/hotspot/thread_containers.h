/* The JDK's lists of virtual threads. Each thread is in the set of one container: the root, an
 * executor's or a structured scope's. A registry holds the executors, and each thread its own
 * scopes. Each of these sets is a ConcurrentHashMap, which is read here as heap.h reads: without a
 * lock, a reference or a call into the JVM. Call fault_guard_install first. */
#pragma once
#include "agent/hotspot/heap.h"

/* The platform threads, whose members' hashes are indexes into the thread table, count as a
 * container too. It is empty until the JVM has a structured scope. */
enum { CONTAINER_ROOT = -1, CONTAINER_REGISTRY = -2, CONTAINER_PLATFORM = -3 };

enum { DEEPEST_SCOPE = 12 };

/* The way to a container. What it does not use is zero, so two can be compared with memcmp. */
struct container {
    int32_t base; /* One of the above, or a hash in the registry. */
    uint32_t depth;
    /* Each step leads to the member with that hash, and to one of its scopes, counted from the
     * oldest. */
    uint32_t owners[DEEPEST_SCOPE];
    uint8_t scopes[DEEPEST_SCOPE];
};

/* A set's table of bins. It is valid for as long as `heap` is. */
struct container_set {
    struct heap_reader heap;
    uintptr_t table; /* 0 for CONTAINER_PLATFORM. */
    uint32_t length; /* 0 if the set has never had a member, or its container is gone. */
};

/* A thread or, in the registry, a reference to a container. The visitor may go on reading with
 * `heap`, and must check that. */
struct container_member {
    struct heap_reader heap;
    uintptr_t object;
    uint32_t hash;
    uintptr_t node; /* Of the map, if it is in one. */
};

typedef void container_visitor(void *context, struct container_member *member);

/* Whether all virtual threads are in a set. They are not with -Djdk.trackAllThreads=false, or if
 * the JDK's classes are not as expected. */
bool thread_containers_have_all(void);

/* How many scopes a thread has open. Those that bind values have an empty set. */
unsigned thread_containers_count_scopes(const struct container_member *thread);

/* These return false if a collection is in the way. The second is for a member of the registry. */
bool thread_containers_open(const struct container *container, struct container_set *set);
bool thread_containers_open_member(const struct container_member *member,
                                   struct container_set *set);
bool thread_containers_open_scope(const struct container_member *thread, unsigned scope,
                                  struct container_set *set);

/* The same for any ConcurrentHashMap that the set's `heap` has found. The members are its keys. */
bool thread_containers_open_map(uintptr_t map, struct container_set *set);

/* Visits the members in one bin, whose index is taken modulo the length. Returns false if a
 * collection got in the way; some may then have been missed, and the set must be opened again. */
bool thread_containers_visit(const struct container_set *set, uint32_t bin,
                             container_visitor *visit, void *context);

/* The same for just the virtual thread with that hash and id. */
bool thread_containers_visit_thread(const struct container_set *set, uint32_t hash, int64_t id,
                                    container_visitor *visit, void *context);

/* Visits the virtual thread with that id, if it is in the root or one of the first 200 or so
 * executors. */
void thread_containers_search(int64_t id, container_visitor *visit, void *context);

/* The hash of the virtual thread with that id, if the JDK computes it as 21 to 27 do. */
static inline uint32_t thread_containers_hash(int64_t id) {
    return ((uint32_t)id ^ (uint32_t)id >> 16) & INT32_MAX;
}

enum { CONTAINER_BATCH = 16 };

/* Makes visits to the threads in those bins quicker. `count` is at most CONTAINER_BATCH. */
void thread_containers_prefetch(const struct container_set *set, const uint32_t *bins,
                                unsigned count);
