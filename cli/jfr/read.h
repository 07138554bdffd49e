/* Reads JFR recordings, by their metadata. */
#pragma once
#include "cli/jfr/copy/copy.h"
#include "cli/profile/profile.h"
#include "common/error.h"

/* Adds a regular file to the profile and, unless `copy` is NULL, writes the selected part of it
 * there. The file may still be growing. Messages do not name the file.
 * For a damaged file, adds what is intact and sets *warning, which is otherwise left empty.
 * Fails if the file is not a recording, or nothing in it can be read. After a failure, the profile
 * may only be freed. */
bool read_recording(struct profile *profile, int fd, struct copy *copy, struct error *warning,
                    struct error *err);
