/* The view and the filters that choose which samples a profile holds. */
#pragma once
#include "cli/base/range.h"
#include "cli/profile/view.h"
#include "common/buffer.h"
#include <stdio.h>

#define GLOBS_LIMIT 64
#define TRACE_DIGITS 32
#define NO_TAG "(no tag)"

/* The values of a flag that can be given again. */
struct globs {
    const char *all[GLOBS_LIMIT];
    size_t count;
};

/* With only a view, it selects all of that. */
struct selection {
    const struct view *view;
    bool all_views;                   /* The other views' samples are kept too. */
    const struct state_filter *state; /* NULL for any. */
    const char *jvm;                  /* A glob, or NULL for any. */
    struct globs threads, tags, includes, excludes;
    char trace[TRACE_DIGITS + 1];    /* Empty for any. */
    uint64_t slower_than;            /* 0 for any. */
    const struct buffer *slow_index; /* For that, unless it is NULL. */
    struct range range;
    const char *from, *to; /* As typed, where that means another range for each side of a diff. */
};

static inline unsigned selection_activities(const struct selection *selection) {
    return (selection->all_views ? ~0U : selection->view->activities) &
           (selection->state ? selection->state->activities : ~0U);
}

/* The glob may match the JVM's name, with or without its package, or its pid. */
bool selection_has_jvm(const struct selection *selection, const char *name, uint64_t pid);

/* A glob may match the name or the id. As in the agent's option, '+' joins several. */
bool selection_has_thread(const struct selection *selection, const char *name, uint64_t id);

/* Each is empty if the sample has none. */
bool selection_has_context(const struct selection *selection, const char *tag, const char *trace);

/* A glob matches its own text too, and '/' in it matches a package's '.'. */
bool globs_match_frame(const struct globs *globs, const char *name);

/* Whether a filter looks at a sample's thread, task, stack or time. */
bool selection_is_narrow(const struct selection *selection);

/* Prints those filters as flags, on one line that it does not end. */
void selection_print(FILE *out, const struct selection *selection);

/* The same with --jvm and --state, as text that the caller frees. NULL when out of memory. */
char *selection_format(const struct selection *selection);
