/* Says what is wrong with a JVM, as far as its samples show. */
#pragma once
#include "cli/analysis/labels.h"

enum { FINDINGS_LIMIT = 5, PATH_LIMIT = 4 };

struct path_step {
    uint32_t method, line;
};

struct finding {
    const char *rule;
    uint64_t nanos; /* The threads' time at stake. */
    struct label text;
    uint32_t site; /* The site that has most of it, plus one; 0 if the cause is not in code. */
    uint32_t
        method; /* The method to look into: the site's or a caller. NO_METHOD without a site. */
    /* The commonest calls to the site, outermost first. The last is the site itself. */
    struct path_step path[PATH_LIMIT];
    size_t path_size;
    const struct view *view;   /* The view that shows more. */
    uint64_t slower_than;      /* If not 0, it shows more within the slow scopes of this length. */
    bool needs_recording;      /* That view was not recorded. */
    bool needs_histogram;      /* Nor can it be, on this JDK. */
    bool is_about_all_methods; /* That view is not to be narrowed to `method`. */
    uint32_t holder_site;      /* Where a lock was mostly held, plus one; or 0. */
    uint32_t deadlock; /* One of its threads in locks_deadlocked, plus one; or 0. It ranks first. */
    uint64_t pid;      /* Of the JVM; 0 if unknown. */
};

struct findings {
    struct finding all[FINDINGS_LIMIT]; /* By the time at stake. */
    size_t count;
    const char *obstacle;   /* Why the rules could not be applied; or NULL. */
    bool lacks_collections; /* Too few ran to tell whether a heap is growing. */
};

/* The profile should hold all views, lines, counters and a timeline: a rule that lacks what it
 * needs finds nothing. Unless `view` is NULL, only the findings that bear on it are kept. Returns
 * false when out of memory. */
bool findings_find(struct findings *findings, const struct analysis *analysis,
                   const struct view *view);

/* "Shop.pay:31 > Orders.load:88", without the first `skipped` steps. */
struct label finding_path(const struct analysis *analysis, const struct finding *finding,
                          size_t skipped);
