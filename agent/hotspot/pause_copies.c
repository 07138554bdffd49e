#include "agent/hotspot/pause_copies.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_guard.h"
#include "agent/hotspot/java_thread.h"
#include "agent/model/threads.h"
#include <stdatomic.h>

enum {
    PROBE_LENGTH = 16,
    PAUSES_UNTIL_LAPSE = 256,
    /* These bound the time that copying adds to a pause. */
    BYTES_IN_ALL = 1 << 20,
    BYTES_PER_CARRIER = 256 << 10,
};

/* A hash table by tid. Unlike its address, a thread's tid tells whether it has ended. */
static struct carrier {
    _Atomic pid_t tid;
    atomic_uint age;          /* Pauses since it was last wanted. */
    _Atomic uintptr_t thread; /* Whose copy the slot has in this pause, or 0. */
} carriers[PAUSE_COPIES_CARRIERS];

static struct pause_copy copies[PAUSE_COPIES_CARRIERS];
static uintptr_t chunk_words[BYTES_IN_ALL / sizeof(uintptr_t)];
static size_t used, limit; /* In bytes. */

static atomic_uint current; /* A seqlock's number, which is odd while the copies are valid. */
static atomic_bool is_any_wanted;

static unsigned slot_of(pid_t tid, unsigned probe) {
    return ((unsigned)tid + probe) % PAUSE_COPIES_CARRIERS;
}

void pause_copies_want(uintptr_t thread) {
    pid_t tid = java_thread_tid(thread);
    for (unsigned probe = 0; probe < PROBE_LENGTH; probe++) {
        struct carrier *carrier = &carriers[slot_of(tid, probe)];
        if (carrier->tid == tid) {
            if (carrier->age)
                carrier->age = 0;
            return;
        }
    }
    for (unsigned probe = 0; probe < PROBE_LENGTH; probe++)
        if (atomic_compare_exchange_strong(&carriers[slot_of(tid, probe)].tid, &(pid_t){0}, tid))
            break;
    is_any_wanted = true;
}

const struct pause_copy *pause_copies_find(uintptr_t thread, unsigned *version) {
    pid_t tid = java_thread_tid(thread);
    *version = current;
    for (unsigned probe = 0; *version % 2 && probe < PROBE_LENGTH; probe++)
        if (carriers[slot_of(tid, probe)].thread == thread)
            return &copies[slot_of(tid, probe)];
    return NULL;
}

bool pause_copies_are_valid(unsigned version) {
    atomic_thread_fence(memory_order_acquire); /* Pairs with pause_copies_end. */
    return current == version;
}

const struct chunk_copy *pause_copies_add_chunk(uintptr_t from, size_t size) {
    struct chunk_copy *copy = (struct chunk_copy *)((char *)chunk_words + used);
    if (size > BYTES_PER_CARRIER || used + sizeof *copy + size > limit ||
        !safe_fetch_bytes(copy->words, from, size))
        return NULL;
    copy->size = size;
    used += sizeof *copy + size;
    return copy;
}

void pause_copies_begin(void (*fill)(uintptr_t thread, struct pause_copy *copy)) {
    pause_copies_end();
    /* Keeps the stores below from overtaking that one. Pairs with pause_copies_are_valid. */
    atomic_thread_fence(memory_order_release);
    if (!is_any_wanted)
        return;
    fault_guard_install();
    used = 0;
    for (unsigned i = 0; i < PAUSE_COPIES_CARRIERS; i++) {
        struct carrier *carrier = &carriers[i];
        if (!carrier->tid)
            continue;
        const struct thread *entry = threads_find(carrier->tid);
        carrier->thread = entry && ++carrier->age < PAUSES_UNTIL_LAPSE ? entry->java_thread : 0;
        if (!carrier->thread) {
            carrier->age = 0;
            carrier->tid = 0;
            continue;
        }
        size_t before = used;
        limit = used + BYTES_PER_CARRIER < BYTES_IN_ALL ? used + BYTES_PER_CARRIER : BYTES_IN_ALL;
        copies[i] = (struct pause_copy){0};
        fill(carrier->thread, &copies[i]);
        used = copies[i].chunks ? used : before;
    }
    current++;
}

void pause_copies_end(void) { current += current % 2; }
