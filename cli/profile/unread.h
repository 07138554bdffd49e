/* Counts the types of events that the tool does not read, so that it can name them. */
#pragma once
#include "cli/base/keyed_table.h"
#include "common/error.h"

/* Each kind includes those after it. */
enum unread_kind {
    UNREAD_ANY,
    UNREAD_STACKS,  /* Its events have stacks. */
    UNREAD_SAMPLES, /* They look like a profiler's samples. */
};

/* The table starts as all zeros, and the caller frees it. */
void unread_add(struct keyed_table *table, const char *type, uint64_t count, enum unread_kind kind);

/* Sets *text to "a.B (1,200), a.C (7) and 3 more": up to `most` types of that kind, the likeliest
 * to be samples first, and then the commonest. Returns false if there are none. */
bool unread_list(const struct keyed_table *table, enum unread_kind kind, size_t most,
                 struct error *text);
