#include "cli/load.h"

#include "cli/attach/jvms.h"
#include "cli/debug/debug.h"
#include "cli/gaps.h"
#include "cli/profile/beside.h"
#include "cli/progress.h"
#include "cli/temporary.h"
#include "common/ascii.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool load_begin(struct profile *profile, const struct request *request, const struct format *format,
                struct error *err) {
    unsigned traits = format->traits;
    *profile = (struct profile){
        .selection = request->selection,
        .detail = request->detail,
        .keeps_mounted = layout_has(&request->layout, SPLIT_THREAD) && !(traits & WANTS_NO_ORIGINS),
        .is_reversed = request->layout.is_reversed && !(traits & WANTS_FORWARD)};
    profile->selection.all_views =
        traits & WANTS_ALL_VIEWS || (!format->write && !request->has_view);
    profile->keeps_ids = traits & WANTS_IDS;
    profile->keeps_scopes = traits & WANTS_SCOPES;
    profile->keeps_counters = traits & WANTS_COUNTERS;
    profile->keeps_calls = traits & WANTS_CALLS;
    profile->detail.java_lines = traits & WANTS_LINES;
    profile->detail.types = traits & WANTS_TYPES;
    profile->detail.signatures |= (traits & WANTS_OVERLOADS) != 0;
    if (request->detail.lines && !(profile->debug = debug_new(request->debug_folder)))
        return format_lacks_memory(err);
    return !(traits & WANTS_TIMELINE) || (profile->timeline = temporary_stream()) ||
           temporary_refuse(err);
}

static const struct view no_view = {0};

/* What must be known before the first sample can be judged. */
static bool look_ahead(const struct request *request, struct sources *sources, struct range *extent,
                       struct buffer *slow_index, struct error *err) {
    const struct selection *selection = &request->selection;
    if (request->from.kind == MOMENT_EXACT && request->to.kind == MOMENT_EXACT &&
        !selection->slower_than)
        return true;
    struct profile profile = {.selection = {.view = &no_view,
                                            .jvm = selection->jvm,
                                            .slower_than = selection->slower_than},
                              .keeps_scopes = selection->slower_than > 0};
    bool done = sources_read(sources, &profile, NULL, err);
    *extent = profile.extent;
    slow_index_build(slow_index, &profile);
    if (done && profile.has_too_much_beside)
        done = error_set(err, "--slower-than: over the limit of %d scopes; use a longer time",
                         BESIDE_LIMIT);
    profile_free(&profile);
    return done && (!slow_index->failed || format_lacks_memory(err));
}

static bool find_range(struct range *range, const struct request *request, struct range extent,
                       struct error *err) {
    const struct moment *from = &request->from, *to = &request->to;
    if (!moment_resolve(from, extent, &range->from, err) ||
        !moment_resolve(to, extent, &range->to, err))
        return false;
    return !range->to || range->from < range->to ||
           error_set(err, "--from %s: is not before --to %s (%s and %s); swap or widen them",
                     from->text, to->text, moment_format(range->from, true).text,
                     moment_format(range->to, true).text);
}

bool load_sources(struct profile *profile, const struct request *request, struct sources *sources,
                  struct copy *copy, struct error *err) {
    struct range extent = {0};
    struct buffer slow_index = {0};
    profile->selection.slow_index = request->selection.slower_than ? &slow_index : NULL;
    progress_start();
    bool done = look_ahead(request, sources, &extent, &slow_index, err) &&
                find_range(&profile->selection.range, request, extent, err) &&
                sources_read(sources, profile, copy, err);
    progress_end();
    profile->selection.slow_index = NULL;
    buffer_free(&slow_index);
    return done;
}

static void print_warnings(const struct profile *profile, bool is_of_view) {
    char *text = NULL;
    size_t size;
    FILE *notes = open_memstream(&text, &size);
    gaps_print_files(notes ? notes : stderr, profile);
    if (is_of_view)
        gaps_print_view(notes ? notes : stderr, profile, profile->selection.view);
    if (notes && fclose(notes) == 0)
        for (char *rest = text, *line; *(line = strsep(&rest, "\n")) && rest;)
            fprintf(stderr, "sampler: warning: %s\n", line);
    free(text);
}

void load_warn_of_files(const struct profile *profile) { print_warnings(profile, false); }

bool load_without_samples(struct profile *profile, char *const *path, struct error *err) {
    struct sources sources;
    profile->selection.view = &no_view;
    bool done = sources_list(&sources, path, 1, err) && sources_read(&sources, profile, NULL, err);
    sources_free(&sources);
    if (done)
        load_warn_of_files(profile);
    return done;
}

bool load_means_file(const char *word, bool *is_file, struct error *err) {
    bool is_path = strcmp(word, "-") == 0 || strchr(word, '/') || strcasestr(word, ".jfr");
    *is_file = is_path || (word[strspn(word, ASCII_DIGITS)] && sources_are_at(word));
    return is_path || !*is_file || !jvms_have_name(word) ||
           error_set(err, "%.100s: names both a recording and a JVM; use ./%.100s, or the pid",
                     word, word);
}

void load_review(struct profile *profile, const struct request *request) {
    if (profile->selection.all_views && !request->has_view) {
        const struct view *view = views;
        while (view->name && !(view->activities & profile->activities_kept))
            view++;
        profile->selection.view = view->name ? view : views;
    }
    print_warnings(profile, true);
}

bool load_lines(struct lines *lines, const struct profile *profile, const struct request *request,
                const struct format *format, struct error *err) {
    struct layout layout = request->layout;
    layout.keeps_rows = format->traits & WANTS_ROWS;
    if (format->traits & WANTS_NO_ORIGINS)
        layout.split_count = 0;
    if (!lines_build(lines, profile, &layout, format->unit, err))
        return false;
    if (lines->count && format != formats && lines_in_unit(lines, lines->total) == 0)
        fprintf(stderr, "sampler: warning: the view holds less than one sample; use --unit ns\n");
    return true;
}

static bool wants_style(FILE *stream) {
    const char *terminal = getenv("TERM"), *plain = getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(plain && *plain) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

bool load_write(FILE *out, const struct lines *lines, const struct comparison *comparison,
                const struct request *request, const struct format *format, struct error *err) {
    struct report report = {lines, &request->layout, comparison, request->top, wants_style(out)};
    if (!isatty(fileno(out)))
        progress_start();
    progress_begin("Writing", 0, 1);
    bool done = format->write(out, &report, err);
    progress_end();
    return done;
}

void load_end(struct profile *profile) {
    if (profile->timeline)
        fclose(profile->timeline);
    debug_free(profile->debug);
    profile_free(profile);
}
