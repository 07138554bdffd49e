#include "cli/analysis/findings/command.h"

#include "cli/base/shell.h"
#include "common/units.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A shell's glob can expand to any number. */
enum { MOST_PATHS = 4 };

static bool can_read_again(const struct provenance *provenance) {
    for (size_t i = 0; i < provenance->path_count; i++)
        if (strcmp(provenance->paths[i], "-") == 0 || strstr(provenance->paths[i], "/fd/"))
            return false;
    return provenance->path_count && provenance->path_count <= MOST_PATHS;
}

/* The user's shell has another home then, and cannot read what this process has kept. */
static bool is_under_sudo(void) { return getenv("SUDO_USER") && geteuid() == 0; }

static void print_path(FILE *out, const char *path) {
    const char *home = is_under_sudo() ? NULL : getenv("HOME");
    size_t size = home && *home == '/' ? strlen(home) : 0;
    bool is_in_home = size > 1 && strncmp(path, home, size) == 0 && path[size] == '/';
    fputs(is_in_home ? " ~/" : *path == '-' ? " ./" : " ", out);
    shell_print_word(out, is_in_home ? path + size + 1 : path);
}

static void print_report(FILE *out, const struct profile *profile,
                         const struct provenance *provenance, bool has_method) {
    fputs("sampler report", out);
    if (!can_read_again(provenance))
        fputs(" FILE", out);
    else
        for (size_t i = 0; i < provenance->path_count; i++)
            print_path(out, provenance->paths[i]);
    /* A second --include would add to the first, and not narrow it. */
    struct selection filters = profile->selection;
    filters.includes.count = has_method ? 0 : filters.includes.count;
    selection_print_for_shell(out, &filters);
}

static void print_record(FILE *out, const struct finding *finding, const char *jvm) {
    fputs("sampler record ", out);
    if (jvm)
        shell_print_word(out, jvm);
    else if (finding->pid)
        fprintf(out, "%" PRIu64, finding->pid);
    else
        fputs("PID", out);
    fputs(finding->view == &views[VIEW_LIVE] ? " -d 30s" : " -d 10s", out);
}

static void print_method(FILE *out, const struct profile *profile, uint32_t method) {
    enum { LONGEST_FULL_NAME = 40 };
    const char *name = profile_method_name(profile, method);
    struct label brief = label_of_method(profile, method);
    bool is_long = strlen(name) > LONGEST_FULL_NAME && strcmp(name, brief.text) != 0;
    fputs(profile->detail.signatures ? " --signatures --include " : " --include ", out);
    shell_print_word(
        out, is_long && !strchr(brief.text, '[') ? label_format("*.%s", brief.text).text : name);
}

static void print_sampler(FILE *out, const struct analysis *analysis, const struct finding *finding,
                          const struct provenance *provenance) {
    bool samples_again = finding->needs_recording ||
                         (!provenance->path_count && (provenance->jvm || provenance->command));
    bool has_method = finding->method != NO_METHOD && !finding->is_about_all_methods;
    if (!samples_again)
        print_report(out, analysis->profile, provenance, has_method);
    else if (provenance->command)
        fputs("sampler run", out);
    else
        print_record(out, finding, provenance->jvm);
    fprintf(out, " --view %s", finding->view->name);
    if (finding->slower_than && !samples_again)
        fprintf(out, " --slower-than %s",
                units_format_duration((int64_t)finding->slower_than).text);
    if (has_method)
        print_method(out, analysis->profile, finding->method);
    for (size_t i = 0; provenance->application && i < provenance->application->count; i++) {
        fputs(" --app ", out);
        shell_print_word(out, provenance->application->all[i]);
    }
    for (char *const *word = provenance->command; samples_again && word && *word; word++) {
        fputs(word == provenance->command ? " -- " : " ", out);
        shell_print_word(out, *word);
    }
}

char *finding_command(const struct analysis *analysis, const struct finding *finding,
                      const struct provenance *provenance) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs(is_under_sudo() ? "sudo " : "", out);
    /* With -all, the histogram takes no full collection. */
    if (finding->needs_histogram && finding->pid)
        fprintf(out, "jcmd %" PRIu64 " GC.class_histogram -all", finding->pid);
    else if (finding->needs_histogram)
        fputs("jcmd PID GC.class_histogram -all", out);
    else
        print_sampler(out, analysis, finding, provenance);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}
