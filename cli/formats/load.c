#include "cli/formats/load.h"

#include "cli/base/progress.h"
#include "cli/base/temporary.h"
#include "cli/formats/warnings.h"
#include "cli/profile/timeline_events.h"
#include "cli/symbols/debug_info.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool load_begin(struct profile *profile, const struct convert_options *options,
                const struct format *format, struct error *err) {
    unsigned traits = format->traits;
    *profile = (struct profile){
        .selection = options->selection,
        .detail = options->detail,
        .keeps_mounted = layout_has(&options->layout, SPLIT_THREAD) && !(traits & WANTS_NO_GROUPS),
        .is_reversed = options->layout.is_reversed && !(traits & WANTS_FORWARD)};
    profile->selection.all_views =
        traits & WANTS_ALL_VIEWS || (!format->write && !options->has_view);
    profile->needs_times = traits & IS_JFR || options->from.text || options->to.text;
    profile->lists_virtual = traits & WANTS_VIRTUAL;
    profile->keeps_ids = traits & WANTS_IDS;
    profile->keeps = (traits & WANTS_SCOPES ? KEEP_SCOPES : 0) |
                     (traits & WANTS_COUNTERS ? KEEP_COUNTERS : 0) |
                     (traits & WANTS_CALLS ? KEEP_CALLS : 0) |
                     (traits & (WANTS_FINDINGS | WANTS_LATENCY) ? KEEP_LATENCY : 0);
    profile->detail.java_lines = traits & WANTS_LINES;
    profile->detail.stable_classes = traits & WANTS_STABLE_CLASSES;
    profile->detail.types = traits & WANTS_TYPES;
    profile->detail.signatures |= (traits & WANTS_OVERLOADS) != 0;
    if (options->detail.lines && !(profile->debug = debug_info_new(options->debug_folder)))
        return error_out_of_memory(err);
    return !(traits & WANTS_TIMELINE) || (profile->timeline = temporary_stream()) ||
           temporary_error(err);
}

static const struct view no_view = {0};

/* Some filters need a first pass over the files: relative times need the recordings' extent, and
 * --slower-than needs the slow scopes. */
static bool read_first_pass(const struct convert_options *options, struct file_list *files,
                            struct range *extent, struct buffer *slow_index, struct error *err) {
    const struct selection *selection = &options->selection;
    if (options->from.kind == TIME_ARG_EXACT && options->to.kind == TIME_ARG_EXACT &&
        !selection->slower_than)
        return true;
    struct profile profile = {.selection = {.view = &no_view,
                                            .jvm = selection->jvm,
                                            .slower_than = selection->slower_than},
                              .needs_times = true,
                              .keeps = selection->slower_than ? KEEP_SCOPES : 0};
    bool done = file_list_read(files, &profile, NULL, err);
    *extent = profile.extent;
    slow_index_build(slow_index, &profile);
    if (done && profile.has_too_many_events)
        done = error_set(err, "--slower-than: over the limit of %d scopes; use a longer time",
                         TIMELINE_EVENT_LIMIT);
    profile_free(&profile);
    return done && (!slow_index->failed || error_out_of_memory(err));
}

static bool find_range(struct range *range, const struct convert_options *options,
                       struct range extent, struct error *err) {
    const struct time_arg *from = &options->from, *to = &options->to;
    if (!time_arg_resolve(from, extent, &range->from, err) ||
        !time_arg_resolve(to, extent, &range->to, err))
        return false;
    return !range->to || range->from < range->to ||
           error_set(err, "--from %s: is not before --to %s (%s and %s); swap or widen them",
                     from->text, to->text, timestamp_format(range->from, true).text,
                     timestamp_format(range->to, true).text);
}

bool load_files(struct profile *profile, const struct convert_options *options,
                struct file_list *files, struct copy *copy, struct error *err) {
    struct range extent = {0};
    struct buffer slow_index = {0};
    profile->selection.slow_index = options->selection.slower_than ? &slow_index : NULL;
    progress_start();
    bool done = read_first_pass(options, files, &extent, &slow_index, err) &&
                find_range(&profile->selection.range, options, extent, err) &&
                file_list_read(files, profile, copy, err);
    progress_end();
    profile->selection.slow_index = NULL;
    buffer_free(&slow_index);
    return done;
}

/* Names are settled as they are read, so the reading starts again when a second JVM turns up. */
bool load_merged(struct profile *profile, const struct convert_options *options,
                 const struct format *format, struct file_list *files, struct error *err) {
    if (!load_begin(profile, options, format, err))
        return false;
    profile->expects_one_jvm = true;
    if (!load_files(profile, options, files, NULL, err))
        return false;
    if (!profile_must_restart(profile))
        return true;
    load_end(profile);
    if (!load_begin(profile, options, format, err))
        return false;
    profile->detail.stable_classes = true;
    return load_files(profile, options, files, NULL, err);
}

static void print_warnings(const struct profile *profile, bool is_of_view) {
    char *text = NULL;
    size_t size;
    FILE *notes = open_memstream(&text, &size);
    warnings_print_files(notes ? notes : stderr, profile);
    if (is_of_view)
        warnings_print_view(notes ? notes : stderr, profile, profile->selection.view);
    if (notes && fclose(notes) == 0)
        for (char *rest = text, *line; *(line = strsep(&rest, "\n")) && rest;)
            fprintf(stderr, "sampler: warning: %s\n", line);
    free(text);
}

bool load_unfiltered(struct profile *profile, char *const *paths, size_t count, struct error *err) {
    struct file_list files;
    if (!profile->selection.view)
        profile->selection.view = &no_view;
    bool done =
        file_list_expand(&files, paths, count, err) && file_list_read(&files, profile, NULL, err);
    file_list_free(&files);
    if (done)
        print_warnings(profile, false);
    return done;
}

bool load_overview(struct profile *profile, const struct convert_options *options,
                   struct file_list *files, struct error *err) {
    *profile = (struct profile){.selection = {.view = &no_view, .jvm = options->selection.jvm}};
    return file_list_read(files, profile, NULL, err);
}

void load_finish(struct profile *profile, const struct convert_options *options) {
    if (profile->selection.all_views && !options->has_view) {
        const struct view *view = views;
        while (view->name && !(view->activities & profile->activities_kept))
            view++;
        profile->selection.view = view->name ? view : views;
    }
    print_warnings(profile, true);
}

/* Samples of events from several files can be added up only if they have a unit in common. */
static bool check_unit(const struct folded_lines *lines, enum unit asked, struct error *err) {
    const struct profile *profile = lines->profile;
    const struct view *view = profile->selection.view;
    if (view_is_time(view) || lines->unit != UNIT_SAMPLES)
        return true;
    if (profile->imported.uncounted & view->activities)
        return error_set(err, "a file has only %s for the %s view, and no counts; %s",
                         unit_names[view->unit], view->name,
                         asked == UNIT_SAMPLES ? "leave --unit out"
                                               : "another has only counts, so read them apart");
    return !profile->imported.has_bare_counts || !profile->total.weight || asked == UNIT_SAMPLES ||
           error_set(err,
                     "a file does not say whether it counts samples or %s; if samples, add --unit "
                     "samples, and otherwise convert the others to collapsed stacks first",
                     unit_names[view->unit]);
}

bool load_lines(struct folded_lines *lines, const struct profile *profile,
                const struct convert_options *options, const struct format *format,
                struct error *err) {
    struct layout layout = options->layout;
    layout.keeps_rows = format->traits & WANTS_ROWS;
    if (format->traits & WANTS_NO_GROUPS)
        layout.split_count = 0;
    if (!folded_build(lines, profile, &layout, format->unit, err) ||
        !check_unit(lines, layout.unit, err))
        return false;
    if (lines->count && !(format->traits & WANTS_FINDINGS) &&
        folded_in_unit(lines, lines->total) == 0)
        fprintf(stderr, "sampler: warning: the view holds less than one sample; use --unit ns\n");
    return true;
}

static bool wants_style(FILE *stream) {
    const char *terminal = getenv("TERM"), *plain = getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(plain && *plain) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

bool load_write(FILE *out, struct report report, const struct convert_options *options,
                const struct format *format, struct error *err) {
    report.layout = &options->layout;
    report.top = options->top;
    report.styled = wants_style(out);
    report.application = &options->application;
    report.has_view = options->has_view;
    report.shows_idle = options->shows_idle;
    report.shows_health = options->shows_health;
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
    debug_info_free(profile->debug);
    profile_free(profile);
}
