#include "cli/formats/convert.h"

#include "cli/formats/diagnosis.h"
#include "cli/formats/load.h"
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool write_result(FILE *out, struct profile *profile, const struct conversion *conversion,
                         struct file_list *files, struct error *err) {
    const struct convert_options *options = conversion->options;
    const struct format *format = conversion->format;
    struct copy copy = {.out = out};
    bool is_loaded = format->write ? load_merged(profile, options, format, files, err)
                                   : load_begin(profile, options, format, err) &&
                                         load_files(profile, options, files, &copy, err);
    chunk_starts_free(&copy.starts);
    if (!is_loaded)
        return false;
    load_finish(profile, options);
    if (format->traits & IS_JFR && !profile_recorded(profile).to)
        return error_set(err,
                         "%s: nothing is selected, and an empty file is not JFR; widen --jvm, "
                         "--from and --to",
                         conversion->path);
    if (!format->write)
        return true;
    struct folded_lines lines;
    struct diagnosis diagnosis = {0};
    struct report report = {&lines,
                            .diagnosis = format->traits & WANTS_FINDINGS ? &diagnosis : NULL};
    bool done = load_lines(&lines, profile, options, format, err) &&
                (!report.diagnosis || diagnosis_make(&diagnosis, profile, options, files,
                                                     conversion->provenance, err)) &&
                load_write(out, report, options, format, err);
    diagnosis_free(&diagnosis);
    folded_free(&lines);
    return done;
}

/* The output is opened first, so that a bad path is known before a long read. */
static bool produce(const struct conversion *conversion, struct file_list *files,
                    struct error *err) {
    struct output output = conversion->output;
    if (!output.stream && !output_open(&output, conversion->path, file_list_paths(files),
                                       file_list_count(files), err))
        return false;
    struct profile profile;
    bool done = write_result(output.stream, &profile, conversion, files, err) &&
                output_commit(&output, err);
    if (!done)
        output_abandon(&output);
    load_end(&profile);
    return done;
}

static const struct format *format_for(const char *path, const struct format *offered,
                                       struct error *err) {
    char endings[128] = "";
    const char *dot = strrchr(path, '.');
    for (const struct format *format = offered; format->name; format++) {
        size_t size = strlen(path), ending = strlen(format->ending), used = strlen(endings);
        if (size >= ending && strcasecmp(path + size - ending, format->ending) == 0)
            return format;
        if (format->write == collapsed_write && dot && strcasecmp(dot, ".folded") == 0)
            return format;
        snprintf(endings + used, sizeof endings - used, "%s%s", used ? ", " : "", format->ending);
    }
    if (strcmp(path, "-") == 0)
        error_set(err, "-o -: has no ending to pick a format; add --format %s",
                  offered == formats ? "collapsed" : offered->name);
    else
        error_set(err, "%s: its ending names no format; end it in %s, or add --format", path,
                  endings);
    return NULL;
}

static bool check_flags(const struct convert_options *options, const struct format *format,
                        struct error *err) {
    const struct view *view = options->selection.view;
    enum unit unit = options->layout.unit;
    if (format->traits & IS_JFR && options->last_arranging_flag)
        return error_set(
            err, "%s: a .jfr keeps every sample as it is; give that flag when you read the file",
            options->last_arranging_flag);
    if (options->portable && !(format->traits & IS_JFR))
        return error_set(err, "--portable: is about JFR files; add -o FILE.jfr, or leave it out");
    if (options->portable && view->unit != UNIT_NS)
        return error_set(
            err, "--portable: needs a view of time, and the %s view is not one; leave it out",
            view->name);
    if (unit == UNIT_DEFAULT || unit == UNIT_SAMPLES || unit == view->unit)
        return true;
    return error_set(err, "--unit %s: is not a unit of the %s view; use %s%s", unit_names[unit],
                     view->name, unit_names[view->unit],
                     view->unit == UNIT_SAMPLES ? "" : " or samples");
}

bool convert_choose(struct conversion *conversion, const struct convert_options *options,
                    const struct format *offered, struct error *err) {
    const struct format *format = options->format   ? options->format
                                  : options->output ? format_for(options->output, offered, err)
                                                    : offered;
    if (!format || !check_flags(options, format, err))
        return false;
    *conversion = (struct conversion){.options = options,
                                      .format = options->portable ? &portable_format : format,
                                      .path = options->output ? options->output : "-"};
    return !(format->traits & IS_BINARY) || strcmp(conversion->path, "-") != 0 ||
           !isatty(STDOUT_FILENO) ||
           error_set(err, "standard output: is a terminal, and %s is not text; add -o FILE%s",
                     format->name, format->ending);
}

enum exit_status convert_prepare(struct conversion *conversion,
                                 const struct convert_options *options, struct error *err) {
    if (!convert_choose(conversion, options, formats, err))
        return STATUS_BAD_USAGE;
    if (!output_open(&conversion->output, conversion->path, NULL, 0, err))
        return STATUS_FAILED;
    /* Do not keep the temporary file while sampling: it could disturb a build that `run` runs, and
     * would stay behind if we were killed. A FIFO stays open. */
    if (conversion->output.is_draft)
        output_abandon(&conversion->output);
    return STATUS_DONE;
}

bool convert_finish(struct conversion *conversion, char *const *paths, size_t count,
                    const char *name, struct error *err) {
    struct file_list files;
    bool done = file_list_expand(&files, paths, count, err);
    files.name = name;
    conversion->provenance = (struct provenance){paths, .path_count = name ? 0 : count};
    if (done)
        done = produce(conversion, &files, err);
    else
        convert_abandon(conversion);
    conversion->output = (struct output){0};
    file_list_free(&files);
    return done;
}

void convert_abandon(struct conversion *conversion) { output_abandon(&conversion->output); }

enum exit_status convert_files(const struct convert_options *options, char *const *paths,
                               size_t count, struct error *err) {
    struct conversion conversion;
    if (!convert_choose(&conversion, options, formats, err))
        return STATUS_BAD_USAGE;
    return convert_finish(&conversion, paths, count, NULL, err) ? STATUS_DONE : STATUS_FAILED;
}
