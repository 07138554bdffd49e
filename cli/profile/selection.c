#include "cli/profile/selection.h"

#include "cli/base/name.h"
#include "cli/base/shell.h"
#include "cli/base/timestamp.h"
#include "common/units.h"
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GLOB_BYTES = 4096 };

static bool matches(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static bool matches_name_or_id(const char *glob, const char *name, uint64_t id) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, id);
    return strcmp(glob, digits) == 0 || matches(glob, name);
}

bool selection_has_jvm(const struct selection *selection, const char *name, uint64_t pid) {
    const char *glob = selection->jvm, *dot = strrchr(name, '.');
    return !glob || matches_name_or_id(glob, name, pid) || (dot && matches(glob, dot + 1));
}

bool selection_has_thread(const struct selection *selection, const char *name, uint64_t id) {
    for (size_t i = 0; i < selection->threads.count; i++) {
        char copy[GLOB_BYTES], *rest = copy;
        snprintf(copy, sizeof copy, "%s", selection->threads.all[i]);
        if (matches(copy, name))
            return true;
        while (rest)
            if (matches_name_or_id(strsep(&rest, "+"), name, id))
                return true;
    }
    return selection->threads.count == 0;
}

/* `none` is the word that selects an empty label. */
static bool has_label(const struct globs *globs, const char *label, const char *none) {
    for (size_t i = 0; i < globs->count; i++)
        if (*label ? matches(globs->all[i], label) : strcmp(globs->all[i], none) == 0)
            return true;
    return globs->count == 0;
}

bool selection_has_context(const struct selection *selection, const char *tag, const char *trace) {
    return has_label(&selection->tags, tag, NO_TAG) &&
           (!*selection->trace || strcmp(selection->trace, trace) == 0);
}

bool selection_has_target(const struct selection *selection, const char *target) {
    return has_label(&selection->targets, target, NO_TARGET);
}

bool globs_match_frame(const struct globs *globs, const char *name) {
    for (size_t i = 0; i < globs->count; i++) {
        if (matches(globs->all[i], name))
            return true;
        if (!strchr(globs->all[i], '/'))
            continue;
        char dotted[GLOB_BYTES];
        snprintf(dotted, sizeof dotted, "%s", globs->all[i]);
        name_replace(dotted, '/', '.');
        if (matches(dotted, name))
            return true;
    }
    return false;
}

bool selection_is_narrow(const struct selection *selection) {
    return selection->threads.count || selection->includes.count || selection->excludes.count ||
           selection->tags.count || selection->targets.count || *selection->trace ||
           selection->slower_than || selection->range.from || selection->range.to;
}

struct flag_list {
    FILE *out;
    const char *joint; /* What comes before the next flag. */
    bool is_for_shell;
};

static void print_flag(struct flag_list *list, const char *flag, const char *value) {
    char text[GLOB_BYTES];
    snprintf(text, sizeof text, "%s", value);
    name_clean(text);
    fprintf(list->out, "%s%s %s", list->joint, flag, list->is_for_shell ? "" : text);
    if (list->is_for_shell)
        shell_print_word(list->out, text);
    list->joint = " ";
}

static void print_globs(struct flag_list *list, const char *flag, const struct globs *globs) {
    for (size_t i = 0; i < globs->count; i++)
        print_flag(list, flag, globs->all[i]);
}

static void print_time(struct flag_list *list, const char *flag, uint64_t nanos,
                       const char *typed) {
    if (nanos)
        print_flag(list, flag, typed ? typed : timestamp_format(nanos, true).text);
}

static void print_narrow(struct flag_list *list, const struct selection *selection) {
    print_globs(list, "--thread", &selection->threads);
    print_globs(list, "--tag", &selection->tags);
    print_globs(list, "--target", &selection->targets);
    if (*selection->trace)
        print_flag(list, "--trace", selection->trace);
    if (selection->slower_than)
        print_flag(list, "--slower-than",
                   units_format_duration((int64_t)selection->slower_than).text);
    print_globs(list, "--include", &selection->includes);
    print_globs(list, "--exclude", &selection->excludes);
    print_time(list, "--from", selection->range.from, selection->from);
    print_time(list, "--to", selection->range.to, selection->to);
}

static void print_all(struct flag_list *list, const struct selection *selection) {
    if (selection->jvm)
        print_flag(list, "--jvm", selection->jvm);
    if (selection->state)
        print_flag(list, "--state", selection->state->name);
    print_narrow(list, selection);
}

void selection_print(FILE *out, const struct selection *selection) {
    print_narrow(&(struct flag_list){out, "", false}, selection);
}

void selection_print_for_shell(FILE *out, const struct selection *selection) {
    print_all(&(struct flag_list){out, " ", true}, selection);
}

char *selection_format(const struct selection *selection) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    print_all(&(struct flag_list){out, "", false}, selection);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}
