#include "cli/diff.h"

#include "cli/convert.h"
#include "cli/load.h"
#include "cli/profile/name.h"
#include "cli/report/comparison.h"
#include <stdlib.h>
#include <string.h>

struct job {
    const struct request *request;
    struct conversion conversion;
    struct sources sides[SIDE_COUNT];
    struct error names[SIDE_COUNT];
    struct profile profile;
    struct lines lines;
    struct comparison comparison;
};

static bool check(struct job *job, struct error *err) {
    const struct request *request = job->request;
    if (request->operand_count != 2)
        return error_set(err,
                         "diff: needs two recordings, not %zu; use sampler diff BEFORE AFTER, "
                         "with a folder for several on one side",
                         request->operand_count);
    if (strcmp(request->operands[0], "-") == 0 && strcmp(request->operands[1], "-") == 0)
        return error_set(err, "-: can be only one of the two; name a file for the other");
    if (!convert_choose(&job->conversion, request, diff_formats, err))
        return false;
    if (request->json && job->conversion.format != diff_json_format)
        return error_set(err, "--json: the output's format is %s; leave one of them out",
                         job->conversion.format->name);
    return !request->layout.is_reversed || job->conversion.format->traits & WANTS_FORWARD ||
           error_set(err, "--reverse: a table of methods has no stacks; add -o FILE.html");
}

static bool open_output(struct job *job, struct error *err) {
    struct sources both;
    const struct request *request = job->request;
    bool done = sources_list(&both, request->operands, 2, err) &&
                output_open(&job->conversion.output, job->conversion.path, sources_paths(&both),
                            sources_count(&both), err);
    sources_free(&both);
    return done;
}

static bool compare(struct job *job, struct error *err) {
    const struct request *request = job->request;
    const struct format *format = job->conversion.format;
    if (!open_output(job, err) || !load_begin(&job->profile, request, format, err))
        return false;
    job->profile.detail.stable_names = true;
    job->profile.selection.from = request->from.text;
    job->profile.selection.to = request->to.text;
    for (int side = SIDE_COUNT; side-- > 0;) {
        char *const *path = &request->operands[side == SIDE_AFTER];
        error_set(&job->names[side], "%s", *path);
        name_clean(job->names[side].text);
        job->comparison.names[side] = job->names[side].text;
        job->profile.side = (enum side)side;
        if (!sources_list(&job->sides[side], path, 1, err) ||
            !load_sources(&job->profile, request, &job->sides[side], NULL, err))
            return false;
    }
    load_review(&job->profile, request);
    return load_lines(&job->lines, &job->profile, request, format, err) &&
           comparison_build(&job->comparison, &job->lines, err) &&
           load_write(job->conversion.output.stream, &job->lines, &job->comparison, request, format,
                      err) &&
           output_commit(&job->conversion.output, err);
}

static enum status judge(const struct job *job, struct error *err) {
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

enum status diff_run(const struct request *request, struct error *err) {
    struct request adjusted = *request;
    if (request->json && !request->format &&
        (!request->output || strcmp(request->output, "-") == 0))
        adjusted.format = diff_json_format;
    struct job job = {
        .request = &adjusted,
        .comparison = {.normalize = request->normalize, .fail_above = request->fail_above}};
    if (!check(&job, err))
        return STATUS_BAD_USAGE;
    enum status status = compare(&job, err) ? judge(&job, err) : STATUS_FAILED;
    convert_abandon(&job.conversion);
    free(job.comparison.changes);
    lines_free(&job.lines);
    load_end(&job.profile);
    for (int side = 0; side < SIDE_COUNT; side++)
        sources_free(&job.sides[side]);
    return status;
}
