/* Error messages that many parts of the tool share. Each returns false, as error_set does. */
#pragma once
#include "common/error.h"
#include <errno.h>
#include <string.h>

static inline bool error_out_of_memory(struct error *err) {
    return error_set(err, "out of memory; read fewer recordings at once");
}

/* For a write to standard output that has just failed and set errno. */
static inline bool error_writing_stdout(struct error *err) {
    return error_set(err, "standard output: cannot write: %s", strerror(errno));
}
