/* Writes the ring to a file: on request, or around slow scopes. The writer only. */
#pragma once
#include "agent/output/ring.h"

/* Goes as far back as `last`, or with 0 all the way. `path` may get a suffix as in
 * claim_file. On failure no file is left. */
bool save_ring(const struct ring *ring, char path[PATH_MAX], bool overwrite, int64_t last,
               struct error *err);

enum { SLOW_FILES_KEPT = 100 };

/* All zeros has nothing to save. Times are on CLOCK_MONOTONIC. */
struct slow_saver {
    int64_t start, end; /* Of the first slow scope that is in no file yet; or 0. */
    int64_t saved_at;   /* The last file; or 0. */
    unsigned count;
    char *paths[SLOW_FILES_KEPT];
};

void save_note_slow(struct slow_saver *saver, int64_t start, int64_t end);

/* When the next file should be written, or INT64_MAX. `reach` is how far back the ring goes, or 0
 * if that is not known yet. */
int64_t save_slow_due(const struct slow_saver *saver, int64_t reach);

/* Once it is due, or at the end, with all that there is in the ring. */
void save_slow(struct slow_saver *saver, const struct ring *ring, const char *pattern);

void save_free(struct slow_saver *saver);
