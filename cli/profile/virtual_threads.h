/* Sums virtual threads by the pattern of their names. There can be millions of them, and this takes
 * the same memory for any number. */
#pragma once
#include "cli/profile/profile.h"

/* Patterns beyond this many share one group. */
#define VIRTUAL_GROUP_LIMIT 1000

#define VIRTUAL_LIST_LIMIT 20000

#define VIRTUAL_UNNAMED "(unnamed)"

/* The virtual threads whose names differ only in their numbers, as those of "worker-*" do. */
struct virtual_group {
    uint32_t pattern; /* A name number. */
    bool has_several;
    struct thread first;
    struct amount amount;
};

/* Returns the number of the thread's group. `name` may be empty, and is cleaned in place. */
uint32_t virtual_threads_find_group(struct profile *profile, uint32_t jvm, char *name, uint64_t id);

/* Returns the number of a thread that stands for this virtual one in rows. The first
 * VIRTUAL_LIST_LIMIT get one each. The rest share one for each group, which has its pattern as the
 * name and no id. */
uint32_t virtual_threads_list(struct profile *profile, uint32_t group, uint32_t jvm,
                              const char *name, uint64_t id);

void virtual_threads_add_sample(struct profile *profile, uint32_t group, struct amount amount);

const struct virtual_group *virtual_threads_groups(const struct profile *profile, size_t *count);
