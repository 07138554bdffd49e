/* The methods, frames and stacks of a profile. Each goes by a number, counting from 0. */
#pragma once
#include "cli/base/keyed_table.h"
#include "cli/profile/selection.h"

struct profile;

enum frame_kind { KIND_JAVA, KIND_NATIVE, KIND_MARKER, KIND_CLASS };

/* What the user reads for each kind. */
extern const char *const kind_names[];

#define WAITING_FOR_CPU_MARKER "[waiting for CPU]"
#define UNKNOWN_METHOD_MARKER "[unknown method]"

/* What tells frames apart, beside their methods' names. */
struct detail {
    bool lines;        /* --lines: they are part of a frame's name. Debug files are looked for. */
    bool java_lines;   /* They are kept even so. */
    bool signatures;   /* They are part of a method's name. */
    bool types;        /* Interpreted, compiled and so on. */
    bool stable_names; /* Generated classes are named alike in every run. */
};

/* A method, function, marker or class, as a recording spells it. A NULL text is empty. */
struct symbol {
    enum frame_kind kind;
    const char *holder; /* A class in the JVM's spelling, or a library's file name. */
    const char *name, *descriptor, *library, *build_id;
};

/* Which of the selection's globs a name matches. */
enum { MATCHES_INCLUDE = 1, MATCHES_EXCLUDE = 2 };

/* The symbols that the user reads as one. The names are those of the first. */
struct method {
    enum frame_kind kind;
    uint32_t holder, name, descriptor, library, build_id;
    uint32_t matches;
};

struct frame {
    uint32_t method;
    uint32_t line, file;  /* Each 0 if unknown. The file is a name. */
    enum frame_type type; /* Without that detail, the first. */
    uint32_t label;       /* Set by profile_add_frame. */
    uint32_t matches;     /* Beside its method's: see profile_match_recorded. */
};

/* With stable names, one method stands for symbols that a glob can tell apart. This says what the
 * symbol matches as it was recorded; without them, 0. */
uint32_t profile_match_recorded(struct profile *profile, const struct symbol *symbol);

uint32_t profile_add_method(struct profile *profile, const struct symbol *symbol);
uint32_t profile_add_frame(struct profile *profile, struct frame frame);
uint32_t profile_add_marker(struct profile *profile, const char *name);
uint32_t profile_add_stack(struct profile *profile, const uint32_t *leaf_first, size_t depth);
uint32_t profile_add_leaf(struct profile *profile, uint32_t stack, uint32_t leaf);
uint32_t profile_add_reversed(struct profile *profile, uint32_t stack);

/* Pointers last until the profile changes. `count` and `size` may be NULL. */
const struct method *profile_methods(const struct profile *profile, size_t *count);
const struct frame *profile_frames(const struct profile *profile, size_t *count);
const char *profile_method_name(const struct profile *profile, uint32_t method);
const char *profile_frame_name(const struct profile *profile, uint32_t frame, size_t *size);
enum frame_kind profile_frame_kind(const struct profile *profile, uint32_t frame);

/* Whether the frame says that its stack lacks the root. */
bool profile_marks_truncation(const struct profile *profile, uint32_t frame);

/* The frames of a stack, from root to leaf. No stack is empty. */
struct stack_walk {
    const uint8_t *at, *end;
};

struct stack_walk profile_walk(const struct profile *profile, uint32_t stack);

/* Frames are packed seven bits a byte, which takes one or two bytes for most. */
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

/* Takes the frames that it has in common with `other` from the root end. Returns how many. */
size_t stack_skip_shared(struct stack_walk *walk, struct stack_walk other);

/* An order in which stacks with the same callers are neighbours. */
int profile_compare_stacks(const struct profile *profile, uint32_t a, uint32_t b);
