#include "cli/load.h"

#include "cli/debug/debug.h"
#include "cli/gaps.h"
#include "cli/progress.h"
#include "cli/temporary.h"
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
    profile->detail.java_lines = traits & WANTS_LINES;
    profile->detail.types = traits & WANTS_TYPES;
    profile->detail.signatures |= (traits & WANTS_OVERLOADS) != 0;
    if (request->detail.lines && !(profile->debug = debug_new(request->debug_folder)))
        return format_lacks_memory(err);
    return !(traits & WANTS_TIMELINE) || (profile->timeline = temporary_stream()) ||
           temporary_refuse(err);
}

/* Reads the sources with a selection that takes no sample. */
static bool find_extent(const struct request *request, struct sources *sources,
                        struct range *extent, struct error *err) {
    static const struct view nothing = {0};
    struct profile profile = {.selection = {.view = &nothing, .jvm = request->selection.jvm}};
    bool done = sources_read(sources, &profile, NULL, err);
    *extent = profile.extent;
    profile_free(&profile);
    return done;
}

static bool find_range(struct range *range, const struct request *request, struct sources *sources,
                       struct error *err) {
    const struct moment *from = &request->from, *to = &request->to;
    struct range extent = {0};
    if ((from->kind != MOMENT_EXACT || to->kind != MOMENT_EXACT) &&
        !find_extent(request, sources, &extent, err))
        return false;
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
    progress_start();
    bool done = find_range(&profile->selection.range, request, sources, err) &&
                sources_read(sources, profile, copy, err);
    progress_end();
    return done;
}

void load_review(struct profile *profile, const struct request *request) {
    if (profile->selection.all_views && !request->has_view) {
        const struct view *view = views;
        while (view->name && !(view->activities & profile->activities_kept))
            view++;
        profile->selection.view = view->name ? view : views;
    }
    char *text = NULL;
    size_t size;
    FILE *notes = open_memstream(&text, &size);
    gaps_print_files(notes ? notes : stderr, profile);
    gaps_print_view(notes ? notes : stderr, profile, profile->selection.view);
    if (notes && fclose(notes) == 0)
        for (char *rest = text, *line; *(line = strsep(&rest, "\n")) && rest;)
            fprintf(stderr, "sampler: warning: %s\n", line);
    free(text);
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
