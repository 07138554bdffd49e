/* The view and the filters that choose which samples a profile holds. */
#pragma once
#include "cli/base/range.h"
#include "cli/profile/view.h"
#include "common/buffer.h"
#include <stdio.h>

#define GLOBS_LIMIT 64
#define TRACE_DIGITS 32
#define NO_TAG "(no tag)"
#define NO_TARGET "(no target)"

/* The values of a flag that can be given again. */
struct globs {
    const char *all[GLOBS_LIMIT];
    size_t count;
};

/* If only `view` is set, all samples of that view are selected. */
struct selection {
    const struct view *view;
    bool all_views;                   /* The other views' samples are kept too. */
    const struct state_filter *state; /* NULL for any. */
    const char *jvm;                  /* A glob, or NULL for any. */
    struct globs threads, tags, targets, includes, excludes;
    char trace[TRACE_DIGITS + 1]; /* Empty for any. */
    uint64_t slower_than;         /* 0 for any. */
    /* The index for slower_than; or NULL. See timeline_events.h. */
    const struct buffer *slow_index;
    struct range range;
    /* --from and --to as typed. Set only in a diff, where each side has its own range. */
    const char *from, *to;
};

static inline unsigned selection_activities(const struct selection *selection) {
    return (selection->all_views ? ~0U : selection->view->activities) &
           (selection->state ? selection->state->activities : ~0U);
}

/* The glob may match the JVM's name, with or without its package, or its pid. */
bool selection_has_jvm(const struct selection *selection, const char *name, uint64_t pid);

/* A glob may match the name or the id. As in the agent's option, '+' joins several. */
bool selection_has_thread(const struct selection *selection, const char *name, uint64_t id);

/* `tag` and `trace` are each empty if the sample has none. */
bool selection_has_context(const struct selection *selection, const char *tag, const char *trace);

/* `target` is empty if the sample has none. */
bool selection_has_target(const struct selection *selection, const char *target);

/* A glob also matches a name that equals it literally, and a '/' in it matches a package's '.'. */
bool globs_match_frame(const struct globs *globs, const char *name);

/* Whether there is a filter on threads, tags, targets, traces, slow scopes, stacks or time. */
bool selection_is_narrow(const struct selection *selection);

/* Prints the filters that selection_is_narrow tests, as flags, without a line break. */
void selection_print(FILE *out, const struct selection *selection);

/* As selection_print, plus --jvm and --state, as text that the caller frees. NULL when out of
 * memory. */
char *selection_format(const struct selection *selection);

/* Prints the flags that selection_format gives, each after a space, and quoted for a shell. */
void selection_print_for_shell(FILE *out, const struct selection *selection);
