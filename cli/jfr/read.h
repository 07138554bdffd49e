/* Reads JFR recordings, by their metadata. */
#pragma once
#include "cli/jfr/copy/copy.h"
#include "cli/profile/profile.h"
#include "common/error.h"

/* Adds a regular file to the profile, and what the selection takes of it to `copy` unless that is
 * NULL. The file may be growing. Messages do not name it.
 * A damaged file gives what is intact, and a line in *warning, which is otherwise left empty.
 * Fails if the file is not a recording or nothing in it can be read; then only free the profile. */
bool read_recording(struct profile *profile, int fd, struct copy *copy, struct error *warning,
                    struct error *err);
