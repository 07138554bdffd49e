/* Keeps copies of recordings in the user's cache folder, for that user alone. The oldest are
 * removed when the copies exceed a limit. */
#pragma once
#include "common/error.h"
#include <limits.h>
#include <stdint.h>

#define CACHE_VARIABLE "SAMPLER_CACHE"

struct cached_file {
    char path[PATH_MAX];
    int fd; /* Holds a lock, so that no other process removes the file. The caller closes it. */
};

/* Reads the limit in bytes from CACHE_VARIABLE. It is 0 if nothing is to be kept. */
bool cache_read_limit(int64_t *limit, struct error *err);

/* Sets `path` to the user's cache folder, which need not exist: that of XDG_CACHE_HOME, of HOME or
 * of the user's account. One that is another user's, as under sudo, is passed over. */
bool cache_find_base(char path[PATH_MAX], struct error *err);

/* Copies the whole of the file `fd`, and then removes old copies. A failure leaves no new file. */
bool cache_keep(int fd, int64_t limit, struct cached_file *kept, struct error *err);
