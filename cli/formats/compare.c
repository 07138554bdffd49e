#include "cli/formats/compare.h"

#include "cli/base/name.h"
#include "cli/formats/load.h"
#include "cli/symbols/function_names.h"
#include <stdlib.h>

struct job {
    char *const *paths;
    struct conversion conversion;
    struct file_list sides[SIDE_COUNT];
    struct error names[SIDE_COUNT];
    struct profile profile, overviews[SIDE_COUNT];
    struct folded_lines lines;
    struct comparison comparison;
};

static bool open_output(struct job *job, struct error *err) {
    struct file_list both;
    bool done = file_list_expand(&both, job->paths, 2, err) &&
                output_open(&job->conversion.output, job->conversion.path, file_list_paths(&both),
                            file_list_count(&both), err);
    file_list_free(&both);
    return done;
}

static bool load_sides(struct job *job, struct error *err) {
    const struct convert_options *options = job->conversion.options;
    if (!load_begin(&job->profile, options, job->conversion.format, err))
        return false;
    job->profile.detail.stable_names = true;
    job->profile.selection.from = options->from.text;
    job->profile.selection.to = options->to.text;
    for (int side = SIDE_COUNT; side-- > 0;) {
        char *const *path = &job->paths[side == SIDE_AFTER];
        error_set(&job->names[side], "%s", *path);
        name_clean(job->names[side].text);
        job->comparison.names[side] = job->names[side].text;
        job->profile.side = (enum side)side;
        if ((!file_list_count(&job->sides[side]) &&
             !file_list_expand(&job->sides[side], path, 1, err)) ||
            !load_files(&job->profile, options, &job->sides[side], NULL, err))
            return false;
    }
    return true;
}

static bool compare(struct job *job, struct error *err) {
    const struct convert_options *options = job->conversion.options;
    const struct format *format = job->conversion.format;
    if (!open_output(job, err) || !load_sides(job, err))
        return false;
    if (function_names_withhold_uneven(&job->profile)) {
        load_end(&job->profile);
        if (!load_sides(job, err))
            return false;
    }
    if (format->traits & WANTS_OVERVIEWS) {
        job->comparison.overviews = job->overviews;
        for (int side = 0; side < SIDE_COUNT; side++)
            if (!load_overview(&job->overviews[side], options, &job->sides[side], err))
                return false;
    }
    load_finish(&job->profile, options);
    return load_lines(&job->lines, &job->profile, options, format, err) &&
           comparison_build(&job->comparison, &job->lines, err) &&
           load_write(job->conversion.output.stream,
                      (struct report){&job->lines, .comparison = &job->comparison}, options, format,
                      err) &&
           output_commit(&job->conversion.output, err);
}

static enum exit_status check_limit(const struct job *job, struct error *err) {
    const struct comparison *comparison = &job->comparison;
    const struct change *worst = NULL;
    size_t count = 0;
    comparison_rank(comparison, false);
    for (size_t i = 0; i < comparison->count; i++)
        if (comparison_fails(comparison, &comparison->changes[i]) && count++ == 0)
            worst = &comparison->changes[i];
    if (!worst)
        return STATUS_DONE;
    error_set(err, "--fail-above %g%%: %.400s grew by %.1f points, give or take %.1f",
              comparison->fail_above, profile_frame_name(&job->profile, worst->frame, NULL),
              worst->total.change, worst->total.error);
    if (count > 1)
        error_set(err, "%s (the most of %zu methods over the limit)", err->text, count);
    return STATUS_GREW;
}

enum exit_status compare_files(const struct conversion *conversion, char *const paths[2],
                               enum normalize normalize, double fail_above, struct error *err) {
    struct job job = {.paths = paths,
                      .conversion = *conversion,
                      .comparison = {.normalize = normalize, .fail_above = fail_above}};
    enum exit_status status = compare(&job, err) ? check_limit(&job, err) : STATUS_FAILED;
    convert_abandon(&job.conversion);
    free(job.comparison.changes);
    folded_free(&job.lines);
    load_end(&job.profile);
    for (int side = 0; side < SIDE_COUNT; side++) {
        profile_free(&job.overviews[side]);
        file_list_free(&job.sides[side]);
    }
    return status;
}
