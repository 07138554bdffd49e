#include "cli/convert.h"

#include "cli/gaps.h"
#include "cli/output.h"
#include "cli/read/read.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool read_all(struct profile *profile, const struct request *request, struct error *err) {
    for (size_t i = 0; i < request->operand_count; i++) {
        struct error warning;
        if (!read_recording(profile, request->operands[i], &warning, err))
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
static enum status produce(const struct request *request, const struct format *format,
                           const char *path, struct error *err) {
    struct output output;
    if (!output_open(&output, path, request->operands, request->operand_count, err))
        return STATUS_FAILED;
    struct profile profile = {.selection = request->selection,
                              .keeps_mounted = layout_has(&request->layout, SPLIT_THREAD)};
    bool done = read_all(&profile, request, err) &&
                write_profile(output.stream, &profile, request, format, err) &&
                output_commit(&output, err);
    if (!done)
        output_abandon(&output);
    profile_free(&profile);
    return done ? STATUS_DONE : STATUS_FAILED;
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

enum status convert_run(const struct request *request, struct error *err) {
    if (!request->output) {
        error_set(err, "convert: needs an output; add -o FILE%s, or --format %s -o -",
                  formats[0].ending, formats[0].name);
        return STATUS_BAD_USAGE;
    }
    const struct format *format =
        request->format ? request->format : format_for(request->output, err);
    return format ? produce(request, format, request->output, err) : STATUS_BAD_USAGE;
}

enum status convert_run_report(const struct request *request, struct error *err) {
    return produce(request, &text_format, "-", err);
}
