/* What a thread is working on: its tag, trace and span. Signal-safe.
 *
 * The C API and each class loader's copy of the Java API keep their threads' scopes in a hash table
 * of their own. The Java classes Slot and Slots write this same layout, so it is fixed. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* All zeros means no tag and no span. */
struct context {
    uint64_t span[3]; /* The trace's two halves, and the span's id. */
    uint64_t tag;     /* A number from tags_add. */
};

enum { TAG_LIMIT = 1024, TAG_OVERFLOW };

/* One thread's innermost scope. To change it, the thread writes the new span into the unused one of
 * `spans`, and then switches `word` in one store. So a reader finds one whole scope, provided that
 * the thread is interrupted or blocked. */
struct context_slot {
    _Atomic int64_t owner; /* A Thread's id, or in C's table a tid. */
    _Atomic uint64_t word;
    _Atomic uint64_t spans[2][3];
};

/* The bits of `word`. The low 16 are the tag. The high 32 are the number of Java scopes that the
 * thread is in; in C's table, the number when the thread entered the C scope. */
enum { CONTEXT_SECOND_SPAN = 1 << 16, CONTEXT_HAS_SPAN = 1 << 17, CONTEXT_DEPTH_SHIFT = 32 };

enum { CONTEXT_LEVELS = 4, CONTEXT_PLACES = 4, CONTEXT_TABLES = 64, CONTEXT_OF_C = 0 };

struct context_table {
    _Atomic(struct context_slot *)
        levels[CONTEXT_LEVELS]; /* NULL from the first unallocated level on. */
    /* Maps this Java copy's tag numbers to those of tags_add. */
    _Atomic uint16_t tags[TAG_OVERFLOW + 1];
};

/* The tables from context_table_count on have never been used. */
extern struct context_table context_tables[CONTEXT_TABLES];
extern atomic_uint context_table_count;

/* Copies the span that `word` points to. */
static inline void context_slot_read_span(const struct context_slot *slot, uint64_t word,
                                          uint64_t span[3]) {
    for (int i = 0; i < 3; i++)
        span[i] = atomic_load_explicit(&slot->spans[(word & CONTEXT_SECOND_SPAN) != 0][i],
                                       memory_order_relaxed);
}

static inline unsigned context_level_bits(unsigned level) { return 10 + 3 * level; }

/* An owner's slot is at one of CONTEXT_PLACES indexes in one of the levels. This gives them. */
static inline size_t context_index(unsigned level, int64_t owner, unsigned place) {
    unsigned bits = context_level_bits(level);
    return (((uint64_t)owner * 0x9e3779b97f4a7c15U >> (64 - bits)) + place) & ((1U << bits) - 1);
}

/* The context of a thread. `number` is the id of its java.lang.Thread, or of the virtual thread
 * that it has mounted, or 0 for neither. */
struct context context_read(pid_t tid, int64_t number);

/* How many Java scopes the Thread with that id is in. */
uint32_t context_java_depth(int64_t number);

static inline bool context_has_span(const struct context *context) {
    return context->span[0] | context->span[1] | context->span[2];
}

static inline bool context_equal(const struct context *a, const struct context *b) {
    return a->tag == b->tag && a->span[0] == b->span[0] && a->span[1] == b->span[1] &&
           a->span[2] == b->span[2];
}
