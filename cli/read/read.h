/* Reads JFR recordings, by their metadata. */
#pragma once
#include "cli/profile/profile.h"
#include "common/error.h"

/* Adds a file, or standard input for "-", to the profile. The file may be growing.
 * A damaged file gives what is intact, and a line in *warning, which is otherwise left empty.
 * Fails if the file is not a recording or nothing in it can be read; then only free the profile. */
bool read_recording(struct profile *profile, const char *path, struct error *warning,
                    struct error *err);
