/* Builds the profile that a command line and a format call for, and writes it out. */
#pragma once
#include "cli/flags.h"
#include "cli/read/sources.h"

/* Call load_end whether or not it succeeds. */
bool load_begin(struct profile *profile, const struct request *request, const struct format *format,
                struct error *err);

/* --from and --to count from these sources alone. `copy` may be NULL. */
bool load_sources(struct profile *profile, const struct request *request, struct sources *sources,
                  struct copy *copy, struct error *err);

/* Reads one file or folder for what else the profile keeps, and prints the warnings. */
bool load_without_samples(struct profile *profile, char *const *path, struct error *err);

void load_warn_of_files(const struct profile *profile);

/* Whether a word that can also name a JVM names a recording. Fails if it names both. */
bool load_means_file(const char *word, bool *is_file, struct error *err);

/* Settles on a view if the format has them all, and prints the warnings. */
void load_review(struct profile *profile, const struct request *request);

/* Call lines_free whether or not it succeeds. */
bool load_lines(struct lines *lines, const struct profile *profile, const struct request *request,
                const struct format *format, struct error *err);

bool load_write(FILE *out, const struct lines *lines, const struct comparison *comparison,
                const struct request *request, const struct format *format, struct error *err);

void load_end(struct profile *profile);
