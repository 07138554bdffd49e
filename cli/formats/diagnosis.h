/* The findings about the recordings, and the analysis of all their views that they rest on. */
#pragma once
#include "cli/analysis/findings/command.h"
#include "cli/formats/convert_options.h"
#include "cli/input/file_list.h"

struct diagnosis {
    struct analysis analysis;
    struct findings findings;
    struct provenance provenance;
    struct profile profile; /* Unused if the format's own profile has all views. */
};

/* If `loaded` has only one view, reads the files again. `provenance` needs only its paths. Call
 * diagnosis_free whether or not it succeeds. */
bool diagnosis_make(struct diagnosis *diagnosis, const struct profile *loaded,
                    const struct convert_options *options, struct file_list *files,
                    struct provenance provenance, struct error *err);
void diagnosis_free(struct diagnosis *diagnosis);
