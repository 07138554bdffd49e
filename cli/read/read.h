/* Reads JFR recordings, by their metadata. */
#pragma once
#include "cli/profile/profile.h"
#include "common/error.h"
#include <stdio.h>

/* Adds a file, or standard input for "-", to the profile, and its bytes to `copy` unless that is
 * NULL. Messages call it `name`. The file may be growing.
 * A damaged file gives what is intact, and a line in *warning, which is otherwise left empty.
 * Fails if the file is not a recording or nothing in it can be read; then only free the profile. */
bool read_recording(struct profile *profile, const char *path, const char *name, FILE *copy,
                    struct error *warning, struct error *err);
