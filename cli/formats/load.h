/* Builds the profile that a command line and a format call for, and writes it out. */
#pragma once
#include "cli/formats/convert_options.h"
#include "cli/input/file_list.h"

/* Sets up an empty profile for the options and the format. Call load_end whether or not it
 * succeeds. */
bool load_begin(struct profile *profile, const struct convert_options *options,
                const struct format *format, struct error *err);

/* Reads the files into the profile. Relative values of --from and --to refer to these files alone.
 * `copy` may be NULL. */
bool load_files(struct profile *profile, const struct convert_options *options,
                struct file_list *files, struct copy *copy, struct error *err);

/* load_begin and load_files in one. If the files hold several JVMs, generated classes get the same
 * names in all of them. */
bool load_merged(struct profile *profile, const struct convert_options *options,
                 const struct format *format, struct file_list *files, struct error *err);

/* For commands that take no filters: reads the files into a profile that the caller has set up, and
 * prints the warnings about them. If the profile has no view, no samples are kept. */
bool load_unfiltered(struct profile *profile, char *const *paths, size_t count, struct error *err);

/* Reads what the files say of themselves, such as their settings and health, and keeps no samples.
 * Call profile_free whether or not it succeeds. */
bool load_overview(struct profile *profile, const struct convert_options *options,
                   struct file_list *files, struct error *err);

/* Call it after the last load_files. If the format holds all views and none was asked for, selects
 * the first that has samples. Prints the warnings. */
void load_finish(struct profile *profile, const struct convert_options *options);

/* Call folded_free whether or not it succeeds. */
bool load_lines(struct folded_lines *lines, const struct profile *profile,
                const struct convert_options *options, const struct format *format,
                struct error *err);

/* `report` needs only its lines, and its comparison or diagnosis if it has one. */
bool load_write(FILE *out, struct report report, const struct convert_options *options,
                const struct format *format, struct error *err);

void load_end(struct profile *profile);
