/* Writes the ring to a file: on request, or around slow scopes. The writer thread only. */
#pragma once
#include "agent/output/ring.h"

/* `last` is how far back to go, in nanoseconds, or 0 for all. `path` may get a suffix, as in
 * file_claim_open. On failure no file is left. */
bool ring_file_save(const struct ring *ring, char path[PATH_MAX], bool overwrite, int64_t last,
                    struct error *err);

enum { MAX_SLOW_FILES = 100 };

/* All zeros has nothing to save. Times are on CLOCK_MONOTONIC. */
struct slow_saver {
    /* Of the slow scopes in no file yet: the earliest start and first end, or 0. */
    int64_t start, end;
    int64_t saved_at; /* When the last file was written; or 0. */
    unsigned count;
    char *paths[MAX_SLOW_FILES];
};

void ring_file_note_slow(struct slow_saver *saver, int64_t start, int64_t end);

/* When the next file should be written, or INT64_MAX. `ring_span` is how far back the ring goes, or
 * 0 if that is not known yet. */
int64_t ring_file_slow_due(const struct slow_saver *saver, int64_t ring_span);

/* Writes the file, once it is due or when the recording ends. The caller first ends the open chunk,
 * so that the ring has every sample. */
void ring_file_save_slow(struct slow_saver *saver, const struct ring *ring, const char *pattern);

void ring_file_free_saver(struct slow_saver *saver);
