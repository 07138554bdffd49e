#include "cli/profile/lines.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const split_names[SPLIT_COUNT] = {
    [SPLIT_JVM] = "jvm",     [SPLIT_THREAD] = "thread", [SPLIT_TAG] = "tag",
    [SPLIT_STATE] = "state", [SPLIT_VM] = "vm",         [SPLIT_AGE] = "age"};

bool layout_has(const struct layout *layout, enum split split) {
    for (size_t i = 0; i < layout->split_count; i++)
        if (layout->splits[i] == split)
            return true;
    return false;
}

static void append_root(struct buffer *out, const char *prefix, const char *name,
                        const char *number_name, uint64_t number) {
    char suffix[32] = "";
    if (number)
        snprintf(suffix, sizeof suffix, " %s=%" PRIu64, number_name, number);
    buffer_append_text(out, prefix);
    buffer_append_text(out, name);
    buffer_append_text(out, suffix);
    buffer_append(out, (char[]){']', ORIGIN_SEPARATOR}, 2);
}

/* A pid or tid differs from run to run, as the name of a generated class does. */
static uint64_t shown_id(const struct profile *profile, uint64_t id) {
    return profile->detail.stable_names ? 0 : id;
}

static void append_threads(struct buffer *out, const struct profile *profile, struct row_key key) {
    const struct thread *threads = profile_threads(profile, NULL), *thread = threads + key.thread;
    append_root(out, "[", profile_name(profile, thread->name), "tid",
                shown_id(profile, thread->id));
    if (key.mounted) {
        const struct thread *mounted = threads + key.mounted - 1;
        const char *name = profile_name(profile, mounted->name);
        append_root(out, *name ? "[virtual " : "[virtual", name, "id",
                    shown_id(profile, mounted->id));
    }
}

static void spell_origin(struct buffer *out, const struct profile *profile,
                         const struct layout *layout, struct row_key key) {
    const struct jvm *jvm = profile_jvm_of(profile, key);
    for (size_t i = 0; i < layout->split_count; i++) {
        if (layout->splits[i] == SPLIT_JVM)
            append_root(out, "[jvm=", profile_name(profile, jvm->name), "pid",
                        shown_id(profile, jvm->pid));
        else if (layout->splits[i] == SPLIT_THREAD)
            append_threads(out, profile, key);
        else if (layout->splits[i] == SPLIT_TAG)
            append_root(out, key.tag ? "[tag=" : "[no tag", profile_name(profile, key.tag), "", 0);
        else if (layout->splits[i] == SPLIT_STATE)
            append_root(out, "[state=", state_names[key.state], "", 0);
        else
            append_root(out, layout->splits[i] == SPLIT_AGE ? "[age=" : "[vm=",
                        (layout->splits[i] == SPLIT_AGE) == (key.activity == ACTIVITY_LIVE)
                            ? profile_name(profile, key.vm_tag)
                            : "unknown",
                        "", 0);
    }
}

static bool add_lines(struct lines *lines, const struct layout *layout) {
    const struct row *rows = profile_rows(lines->profile, &lines->count);
    lines->all = calloc(lines->count + 1, sizeof *lines->all);
    struct buffer text = {0};
    bool fits = lines->all != NULL;
    for (size_t i = 0; fits && i < lines->count; i++) {
        buffer_clear(&text);
        spell_origin(&text, lines->profile, layout, rows[i].key);
        lines->all[i] =
            (struct line){intern_add(&lines->origins, text.data, text.size), rows[i].key.stack,
                          (uint32_t)i, lines_weigh(lines, rows[i].amount)};
        fits = !text.failed && !lines->origins.failed;
    }
    buffer_free(&text);
    return fits;
}

static int compare_lines(const void *left, const void *right, void *context) {
    const struct lines *lines = context;
    const struct line *a = left, *b = right;
    if (a->origin != b->origin)
        return strcmp(intern_get(&lines->origins, a->origin, NULL),
                      intern_get(&lines->origins, b->origin, NULL));
    return profile_compare_stacks(lines->profile, a->stack, b->stack);
}

static void merge_neighbours(struct lines *lines) {
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        struct line line = lines->all[i], *last = kept ? &lines->all[kept - 1] : NULL;
        if (last && last->origin == line.origin && last->stack == line.stack)
            last->weight = add_capped(last->weight, line.weight);
        else
            lines->all[kept++] = line;
    }
    lines->count = kept;
}

bool lines_measure(struct lines *lines, const struct profile *profile, const struct view *view,
                   enum unit unit, enum unit preferred, struct error *err) {
    bool is_time = view->activities & THREAD_TIME;
    *lines = (struct lines){.profile = profile, .unit = unit};
    lines->counts_time = is_time && profile_is_uneven(profile);
    if (lines->unit == UNIT_DEFAULT && !is_time)
        lines->unit = view_unit(view);
    else if (lines->unit == UNIT_DEFAULT)
        lines->unit = profile->borrowed && !lines->counts_time ? UNIT_SAMPLES : preferred;
    if (lines->unit == UNIT_NS && is_time && profile->untimed)
        return error_set(err,
                         "--unit ns: %" PRIu64 " samples come from another profiler, which "
                         "records no time for them; use --unit samples",
                         profile->untimed);
    lines->per_sample = is_time ? profile_interval(profile, view) : 1;
    lines->total = lines_weigh(lines, profile->total);
    return true;
}

bool lines_build(struct lines *lines, const struct profile *profile, const struct layout *layout,
                 enum unit preferred, struct error *err) {
    if (!lines_measure(lines, profile, profile->selection.view, layout->unit, preferred, err))
        return false;
    if (!add_lines(lines, layout))
        return error_set(err, "out of memory; read fewer recordings at once");
    qsort_r(lines->all, lines->count, sizeof *lines->all, compare_lines, lines);
    if (!layout->keeps_rows)
        merge_neighbours(lines);
    return true;
}

void lines_free(struct lines *lines) {
    free(lines->all);
    intern_free(&lines->origins);
}

uint64_t lines_weigh(const struct lines *lines, struct amount amount) {
    if (lines->unit != UNIT_SAMPLES || lines->counts_time)
        return amount.weight;
    return add_capped(amount.uncounted, scale_capped(amount.counted, lines->per_sample, 1));
}

uint64_t lines_in_unit(const struct lines *lines, uint64_t weight) {
    if (lines->unit != UNIT_SAMPLES)
        return weight;
    return add_capped(weight, lines->per_sample / 2) / lines->per_sample;
}

uint64_t lines_round(const struct lines *lines, struct rounding *rounding, uint64_t weight) {
    rounding->weight = add_capped(rounding->weight, weight);
    uint64_t count = lines_in_unit(lines, rounding->weight) - rounding->written;
    rounding->written += count;
    return count;
}

size_t origin_next(const char **rest, const char **frame) {
    const char *end = strchrnul(*rest, ORIGIN_SEPARATOR);
    *frame = *rest;
    *rest = end + (*end != '\0');
    return (size_t)(end - *frame);
}
