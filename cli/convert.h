/* Reads recordings and writes one result: for `report` and `convert`, and for the commands that
 * get their recordings from a JVM. */
#pragma once
#include "cli/command.h"
#include "cli/output.h"

/* Each prints its warnings, and sets *err unless it returns STATUS_DONE. */
enum status convert_run(const struct request *request, struct error *err);
enum status convert_run_report(const struct request *request, struct error *err);

struct conversion {
    const struct request *request;
    const struct format *format;
    const char *path;
    struct output output;
};

/* Picks the format among `offered`, and checks that the flags suit it. */
bool convert_choose(struct conversion *conversion, const struct request *request,
                    const struct format *offered, struct error *err);

/* Checks the format and the output before there is anything to lose. Without -o or --format, the
 * result is the report. */
enum status convert_prepare(struct conversion *conversion, const struct request *request,
                            struct error *err);

/* Writes the result of these files or folders. Messages call each `name`, unless that is NULL. */
bool convert_finish(struct conversion *conversion, char *const *paths, size_t count,
                    const char *name, struct error *err);

/* Does nothing after convert_finish. */
void convert_abandon(struct conversion *conversion);
