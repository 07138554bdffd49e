#include "cli/convert.h"

#include "cli/gaps.h"
#include "cli/read/read.h"
#include "cli/read/sources.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool read_all(struct profile *profile, const struct sources *sources, const char *name,
                     FILE *copy, struct error *err) {
    for (size_t i = 0; i < sources_count(sources); i++) {
        const char *path = sources_paths(sources)[i];
        const char *shown = name ? name : strcmp(path, "-") == 0 ? "standard input" : path;
        struct error warning;
        if (!read_recording(profile, path, shown, copy, &warning, err) &&
            !sources_has_lost(sources, i))
            return false;
        if (*warning.text)
            fprintf(stderr, "sampler: warning: %s\n", warning.text);
    }
    return true;
}

static bool wants_style(FILE *stream) {
    const char *terminal = getenv("TERM"), *plain = getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(plain && *plain) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

static bool write_profile(FILE *out, const struct profile *profile, const struct request *request,
                          const struct format *format, struct error *err) {
    struct lines lines;
    struct report report = {.lines = &lines, .top = request->top, .styled = wants_style(out)};
    bool done = lines_build(&lines, profile, &request->layout, format->unit, err);
    if (done)
        gaps_warn(profile);
    if (done && lines.count && format != &text_format && lines_in_unit(&lines, lines.total) == 0)
        fprintf(stderr, "sampler: warning: the view holds less than one sample; use --unit ns\n");
    done = done && (format->write(out, &report) ||
                    error_set(err, "out of memory; read fewer recordings at once"));
    lines_free(&lines);
    return done;
}

/* The output is opened first, so that a bad path is known before a long read. */
static bool produce(const struct conversion *conversion, const struct sources *sources,
                    const char *name, struct error *err) {
    const struct request *request = conversion->request;
    const struct format *format = conversion->format;
    struct output output = conversion->output;
    if (!output.stream && !output_open(&output, conversion->path, sources_paths(sources),
                                       sources_count(sources), err))
        return false;
    struct profile profile = {.selection = request->selection,
                              .keeps_mounted = layout_has(&request->layout, SPLIT_THREAD)};
    bool done = read_all(&profile, sources, name, format->write ? NULL : output.stream, err) &&
                (!format->write || write_profile(output.stream, &profile, request, format, err)) &&
                output_commit(&output, err);
    if (!done)
        output_abandon(&output);
    profile_free(&profile);
    return done;
}

static const struct format *format_for(const char *path, struct error *err) {
    char endings[128] = "";
    for (const struct format *format = formats; format->name; format++) {
        size_t size = strlen(path), ending = strlen(format->ending), used = strlen(endings);
        if (size >= ending && strcasecmp(path + size - ending, format->ending) == 0)
            return format;
        snprintf(endings + used, sizeof endings - used, "%s%s", used ? ", " : "", format->ending);
    }
    if (strcmp(path, "-") == 0)
        error_set(err, "-o -: has no ending to pick a format; add --format %s", formats[0].name);
    else
        error_set(err, "%s: its ending names no format; end it in %s, or add --format", path,
                  endings);
    return NULL;
}

static bool choose(struct conversion *conversion, const struct request *request,
                   struct error *err) {
    const struct format *format = request->format   ? request->format
                                  : request->output ? format_for(request->output, err)
                                                    : &text_format;
    *conversion = (struct conversion){
        .request = request, .format = format, .path = request->output ? request->output : "-"};
    if (!format || format->write)
        return format != NULL;
    if (request->shaping)
        return error_set(
            err, "%s: a .jfr keeps every sample as it is; give that flag when you read the file",
            request->shaping);
    return strcmp(conversion->path, "-") != 0 || !isatty(STDOUT_FILENO) ||
           error_set(err, "standard output: is a terminal, and JFR is not text; add -o FILE.jfr");
}

enum status convert_prepare(struct conversion *conversion, const struct request *request,
                            struct error *err) {
    if (!choose(conversion, request, err))
        return STATUS_BAD_USAGE;
    if (!output_open(&conversion->output, conversion->path, NULL, 0, err))
        return STATUS_FAILED;
    /* A draft would be in a build's way, and stay behind if we were killed. A FIFO stays open. */
    if (conversion->output.is_draft)
        output_abandon(&conversion->output);
    return STATUS_DONE;
}

bool convert_finish(struct conversion *conversion, char *const *paths, size_t count,
                    const char *name, struct error *err) {
    struct sources sources;
    bool done = sources_list(&sources, paths, count, err);
    if (done)
        done = produce(conversion, &sources, name, err);
    else
        convert_abandon(conversion);
    conversion->output = (struct output){0};
    sources_free(&sources);
    return done;
}

void convert_abandon(struct conversion *conversion) { output_abandon(&conversion->output); }

enum status convert_run_report(const struct request *request, struct error *err) {
    struct conversion conversion;
    if (!choose(&conversion, request, err))
        return STATUS_BAD_USAGE;
    return convert_finish(&conversion, request->operands, request->operand_count, NULL, err)
               ? STATUS_DONE
               : STATUS_FAILED;
}

enum status convert_run(const struct request *request, struct error *err) {
    if (request->output)
        return convert_run_report(request, err);
    error_set(err, "convert: needs an output; add -o FILE%s, or --format %s -o -",
              formats[0].ending, formats[0].name);
    return STATUS_BAD_USAGE;
}
