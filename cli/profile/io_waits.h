/* What blocked threads waited for: a system call, a kind of descriptor, and a target, which is a
 * peer's address or a file's path. */
#pragma once
#include "cli/profile/profile.h"

/* Name numbers, each 0 if unknown. */
struct io_wait {
    uint32_t call, descriptor, target;
};

/* Returns the value for a row's `io`, which is 0 if nothing is known. */
uint32_t io_waits_add(struct profile *profile, struct io_wait wait);

/* Accepts 0. */
struct io_wait io_waits_get(const struct profile *profile, uint32_t io);

/* How many values of `io` there are, with 0. */
static inline size_t io_waits_count(const struct profile *profile) {
    return profile->io_waits.keys.count + (size_t)1;
}

/* "poll socket", "futex", or empty. */
struct io_call_text {
    char text[80];
};

struct io_call_text io_waits_call_text(const struct profile *profile, uint32_t io);

/* Empty if there is none. */
const char *io_waits_target(const struct profile *profile, uint32_t io);

/* Whether the option `targets` would have named what it waited for. */
bool io_waits_could_have_target(const struct profile *profile, uint32_t io);

/* Whether any sample that was read, selected or not, has a target; or a call that was hidden. */
bool io_waits_have_targets(const struct profile *profile);
bool io_waits_were_hidden(const struct profile *profile);
