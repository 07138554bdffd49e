/* The samples of one view, added up. Readers fill it in and every output format is made from it.
 * Its memory grows with the distinct stacks and threads, not with the number of samples. */
#pragma once
#include "cli/profile/keyed.h"
#include "cli/profile/view.h"

enum frame_kind { KIND_JAVA, KIND_NATIVE, KIND_MARKER };

/* What the user reads for each kind. */
extern const char *const kind_names[];

/* Sums stop at the largest number instead of wrapping. */
struct amount {
    uint64_t nanos;
    uint64_t events;
    uint64_t untimed; /* Those of the events that do not say how much time they stand for. */
};

/* Samples that agree in all of these are added up in one row. */
struct row_key {
    uint32_t stack, thread;
    uint32_t vm_tag;  /* A name. */
    uint32_t mounted; /* The virtual thread that `thread` carries, plus one; or 0. */
    enum thread_state state;
};

struct row {
    struct row_key key;
    struct amount amount;
};

struct thread {
    uint32_t jvm, name;
    uint64_t id; /* The tid or, of a virtual thread, its id in Java. 0 if unknown. */
};

struct jvm {
    uint32_t name, version; /* Names: of the main class or jar, and of the JVM's release. */
    uint64_t pid;           /* 0 if unknown. */
    uint64_t start_nanos;   /* Of its first chunk, since 1970. */
    uint64_t recorded_nanos;
};

enum health_unit { HEALTH_IN_COUNTS, HEALTH_IN_NANOS, HEALTH_IN_BYTES };

/* A field of sampler.Health: its sum, or for bytes its peak. */
struct health {
    uint32_t name, description;
    enum health_unit unit;
    uint64_t value;
};

/* Starts as all zeros but for the first two fields. Names, frames, stacks, threads and JVMs go by
 * numbers, each counting from 0. Running out of memory is remembered: ask profile_failed before
 * using them. */
struct profile {
    struct selection selection;
    bool keeps_mounted; /* Rows tell virtual threads apart, which takes memory for each. */
    struct amount total;
    unsigned activities_seen; /* Selected or not. */
    struct {
        uint64_t smallest; /* 0 if it was never on. */
        bool was_off;
    } intervals[INTERVAL_COUNT];
    struct {
        uint32_t globs; /* The first value of the agent's `thread` option: a name plus one, or 0. */
        bool is_known, varies;
    } thread_filter;
    struct intern names, stacks;
    struct keyed frames, threads, families, jvms, rows, health;
    struct buffer scratch; /* Empty between calls. */
};

bool profile_failed(const struct profile *profile);
void profile_free(struct profile *profile);

/* Filling in. Texts are changed in place by name_clean. */

uint32_t profile_add_name(struct profile *profile, char *text);
uint32_t profile_add_frame(struct profile *profile, char *text, enum frame_kind kind);
uint32_t profile_add_stack(struct profile *profile, const uint32_t *leaf_first, size_t depth);
uint32_t profile_add_leaf(struct profile *profile, uint32_t stack, uint32_t leaf);
uint32_t profile_add_thread(struct profile *profile, struct thread thread);

/* Adds the recorded time to that of a JVM with the same name and pid. */
uint32_t profile_add_jvm(struct profile *profile, struct jvm jvm);
void profile_add_sample(struct profile *profile, struct row_key key, struct amount amount);
void profile_add_health(struct profile *profile, struct health health);

/* 0 is off. */
void profile_add_interval(struct profile *profile, enum interval interval, uint64_t nanos);

/* Empty for all threads. */
void profile_add_thread_filter(struct profile *profile, char *globs);

void amount_add(struct amount *sum, struct amount more);

static inline uint64_t add_capped(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }

/* Looking up. Pointers last until the profile changes. */

const char *profile_name(const struct profile *profile, uint32_t name);
const char *profile_frame_name(const struct profile *profile, uint32_t frame, size_t *size);
enum frame_kind profile_frame_kind(const struct profile *profile, uint32_t frame);
const struct thread *profile_threads(const struct profile *profile, size_t *count);
const struct jvm *profile_jvms(const struct profile *profile, size_t *count);
const struct row *profile_rows(const struct profile *profile, size_t *count);
const struct health *profile_health(const struct profile *profile, size_t *count);

/* NULL if no recording left threads out. */
const char *profile_thread_filter(const struct profile *profile);

/* The time that one sample stands for in the unit `samples`: the view's smallest interval,
 * whatever the state, or the mean weight if the recordings do not state one. At least 1. */
uint64_t profile_interval(const struct profile *profile);

/* The frames of a stack, from root to leaf. No stack is empty. */
struct stack_walk {
    const uint8_t *at, *end;
};

struct stack_walk profile_walk(const struct profile *profile, uint32_t stack);

static inline bool stack_next(struct stack_walk *walk, uint32_t *frame) {
    if (walk->at == walk->end)
        return false;
    uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *walk->at++;
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    *frame = value;
    return true;
}

/* An order in which stacks with the same callers are neighbours. */
int profile_compare_stacks(const struct profile *profile, uint32_t a, uint32_t b);
