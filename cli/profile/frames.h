/* The methods, frames and stacks of a profile. Each is identified by a number, counting from 0. */
#pragma once
#include "cli/base/keyed_table.h"
#include "cli/profile/selection.h"

struct profile;

enum frame_kind { KIND_JAVA, KIND_NATIVE, KIND_MARKER, KIND_CLASS };

/* What the user reads for each kind. */
extern const char *const kind_names[];

#define WAITING_FOR_CPU_MARKER "[waiting for CPU]"
#define WAITING_FOR_CARRIER_MARKER "[waiting for carrier]"
#define UNEVEN_MARKER "[uneven samples]"
#define UNKNOWN_METHOD_MARKER "[unknown method]"

/* Starts the name of each of the agent's functions, and of each function on one of its threads. */
#define AGENT_PREFIX "sampler::"

/* Which details tell frames apart, in addition to their methods' names. */
struct detail {
    bool lines;          /* --lines: a frame's name includes its line, and debug files are read. */
    bool java_lines;     /* Java frames keep their lines, even without --lines. */
    bool signatures;     /* A method's name includes its parameter types. */
    bool types;          /* Frames keep their type: interpreted, compiled and so on. */
    bool stable_classes; /* Generated classes are named alike in every JVM. */
    bool stable_names;   /* So are they, and lambdas' methods too, whose numbers differ between
                            builds. */
};

/* A method, function, marker or class, as a recording names it. A NULL text is empty. */
struct symbol {
    enum frame_kind kind;
    const char *holder; /* A class in the JVM's notation, or a library's file name. */
    const char *name, *descriptor, *library, *build_id;
};

/* Which of the selection's globs a name matches. */
enum { MATCHES_INCLUDE = 1, MATCHES_EXCLUDE = 2 };

/* All symbols that have the same display name are one method. The name numbers are those of the
 * first such symbol. */
struct method {
    enum frame_kind kind;
    uint32_t holder, name, descriptor, library, build_id;
    uint32_t matches;
};

struct frame {
    uint32_t method;
    uint32_t line, file;  /* Each 0 if unknown. `file` is a name number. */
    enum frame_type type; /* Always 0 unless detail.types is set. */
    uint32_t label;       /* The name with its line, or 0. Set by profile_add_frame. */
    uint32_t matches;     /* Adds to its method's `matches`: see profile_match_recorded. */
};

/* With stable names, one method can stand for several symbols that a glob tells apart. Returns the
 * MATCHES_ bits for the symbol's name as it was recorded; or 0 without stable names. */
uint32_t profile_match_recorded(struct profile *profile, const struct symbol *symbol);

uint32_t profile_add_method(struct profile *profile, const struct symbol *symbol);
uint32_t profile_add_frame(struct profile *profile, struct frame frame);

/* If the stack is that of one of the agent's own threads, replaces its native frames by ones that
 * say so. */
void profile_mark_agent_thread(struct profile *profile, uint32_t *leaf_first, size_t depth);

uint32_t profile_add_marker(struct profile *profile, const char *name);
uint32_t profile_add_stack(struct profile *profile, const uint32_t *leaf_first, size_t depth);
uint32_t profile_add_leaf(struct profile *profile, uint32_t stack, uint32_t leaf);
uint32_t profile_add_root(struct profile *profile, uint32_t stack, uint32_t root);
uint32_t profile_add_reversed(struct profile *profile, uint32_t stack);

/* Pointers are valid until the profile changes. `count` and `size` may be NULL. */
const struct method *profile_methods(const struct profile *profile, size_t *count);
const struct frame *profile_frames(const struct profile *profile, size_t *count);
const char *profile_method_name(const struct profile *profile, uint32_t method);
const char *profile_frame_name(const struct profile *profile, uint32_t frame, size_t *size);
enum frame_kind profile_frame_kind(const struct profile *profile, uint32_t frame);

/* Whether the frame is a marker, such as [truncated], that says its stack lacks the root. */
bool profile_marks_truncation(const struct profile *profile, uint32_t frame);

/* Whether the stack is of a sample that the agent marked as uneven. */
bool profile_is_uneven(const struct profile *profile, uint32_t stack);

/* Whether the method is a marker "[pkg.Class.method or inlined]". */
bool profile_marks_inlining(const struct profile *profile, uint32_t method);

/* An iterator over the frames of a stack, from root to leaf. No stack is empty. */
struct stack_walk {
    const uint8_t *at, *end;
};

struct stack_walk profile_walk(const struct profile *profile, uint32_t stack);

/* Takes the next frame from the root end. Frame numbers are stored as varints, so most take one or
 * two bytes. */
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

/* Takes a frame from the leaf end instead. */
static inline bool stack_pop(struct stack_walk *walk, uint32_t *frame) {
    if (walk->at == walk->end)
        return false;
    for (*frame = *--walk->end; walk->end > walk->at && walk->end[-1] >= 0x80;)
        *frame = *frame << 7 | (*--walk->end & 0x7fU);
    return true;
}

/* Skips the frames at the root end that `walk` shares with `other`, and returns how many. */
size_t stack_skip_shared(struct stack_walk *walk, struct stack_walk other);

/* Orders stacks so that those with the same callers are adjacent. */
int profile_compare_stacks(const struct profile *profile, uint32_t a, uint32_t b);
