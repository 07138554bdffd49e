#include "cli/client/result.h"

#include "cli/base/shell.h"
#include "cli/base/write_watchdog.h"
#include <signal.h>

bool result_write(struct conversion *conversion, char *path, const char *name, struct error *err) {
    const struct output output = conversion->output;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    write_watchdog_start(output.stream ? fileno(output.stream) : -1);
    bool done = convert_finish(conversion, &path, 1, name, err);
    if (write_watchdog_stop())
        return error_set(err, "%s: interrupted while its reader was not reading", output.name);
    return done;
}

/* Quotes the word for a shell, if it needs that. */
static struct error quoted(const char *word) {
    struct error text = {0};
    FILE *out = fmemopen(text.text, sizeof text.text - 1, "w");
    if (out) {
        shell_print_word(out, word);
        fclose(out);
    }
    return text;
}

bool result_report_saved(const struct conversion *conversion, const char *path, struct error *err) {
    const struct convert_options *options = conversion->options;
    bool is_report = !options->output && !options->format;
    fprintf(stderr, "sampler: %s\n", err->text);
    error_set(err, "the recording is kept in %s; to try again%s: sampler %s %s", path,
              options->last_selecting_flag || options->portable ? ", add your flags to this" : "",
              is_report ? "report" : "convert", quoted(path).text);
    if (options->format)
        error_set(err, "%s --format %s", err->text, options->format->name);
    if (!is_report)
        error_set(err, "%s -o %s", err->text, quoted(conversion->path).text);
    return false;
}
