/* Reads recordings and writes one result: for `report` and `convert`, and for the commands that
 * get their recordings from a JVM. */
#pragma once
#include "cli/analysis/findings/command.h"
#include "cli/base/exit_status.h"
#include "cli/base/output.h"
#include "cli/formats/convert_options.h"

struct conversion {
    const struct convert_options *options;
    const struct format *format;
    const char *path;
    struct output output;
    struct provenance provenance; /* Set by convert_finish. */
};

/* Picks the format among `offered`, and checks that the flags suit it. */
bool convert_choose(struct conversion *conversion, const struct convert_options *options,
                    const struct format *offered, struct error *err);

/* Picks the format and checks that the output can be written, before sampling begins and there are
 * samples to lose. Without -o or --format, the result is the text report. */
enum exit_status convert_prepare(struct conversion *conversion,
                                 const struct convert_options *options, struct error *err);

/* Converts these files or folders. Unless `name` is NULL, messages use it instead of their
 * paths. */
bool convert_finish(struct conversion *conversion, char *const *paths, size_t count,
                    const char *name, struct error *err);

/* Releases the output without writing it. Does nothing after convert_finish. */
void convert_abandon(struct conversion *conversion);

/* All the steps at once, for recordings that exist already. Prints its warnings, and sets *err
 * unless it returns STATUS_DONE. */
enum exit_status convert_files(const struct convert_options *options, char *const *paths,
                               size_t count, struct error *err);
