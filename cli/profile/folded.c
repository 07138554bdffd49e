#include "cli/profile/folded.h"

#include "cli/profile/io_waits.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const split_names[SPLIT_COUNT] = {
    [SPLIT_JVM] = "jvm",         [SPLIT_THREAD] = "thread", [SPLIT_TAG] = "tag",
    [SPLIT_STATE] = "state",     [SPLIT_VM] = "vm",         [SPLIT_AGE] = "age",
    [SPLIT_SYSCALL] = "syscall", [SPLIT_TARGET] = "target", [SPLIT_LOCK] = "lock"};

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
    buffer_append(out, (char[]){']', ROOT_SEPARATOR}, 2);
}

/* [key=value], or [no key]. */
static void append_label(struct buffer *out, const char *key, const char *value) {
    buffer_append_text(out, *value ? "[" : "[no ");
    buffer_append_text(out, key);
    append_root(out, *value ? "=" : "", value, "", 0);
}

/* With stable names, pids and tids are left out, because they differ from run to run. */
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

static void append_jvm(struct buffer *out, const struct profile *profile, const struct jvm *jvm) {
    struct pid_text pid = profile->detail.stable_names ? (struct pid_text){""} : jvm_pid_text(jvm);
    buffer_append_text(out, "[jvm=");
    buffer_append_text(out, profile_name(profile, jvm->name));
    append_root(out, jvm->pid && *pid.text ? " pid=" : "", pid.text, "", 0);
}

static void format_group(struct buffer *out, const struct profile *profile,
                         const struct layout *layout, struct row_key key) {
    const struct jvm *jvm = profile_jvm_of(profile, key);
    for (size_t i = 0; i < layout->split_count; i++) {
        if (layout->splits[i] == SPLIT_JVM)
            append_jvm(out, profile, jvm);
        else if (layout->splits[i] == SPLIT_THREAD)
            append_threads(out, profile, key);
        else if (layout->splits[i] == SPLIT_TAG)
            append_label(out, "tag", profile_name(profile, key.tag));
        else if (layout->splits[i] == SPLIT_SYSCALL)
            append_label(out, "syscall", io_waits_call_text(profile, key.io).text);
        else if (layout->splits[i] == SPLIT_TARGET)
            append_label(out, "target", io_waits_target(profile, key.io));
        else if (layout->splits[i] == SPLIT_LOCK)
            append_label(out, "lock", profile_name(profile, key.lock));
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

static bool add_lines(struct folded_lines *lines, const struct layout *layout) {
    size_t count;
    const struct row *rows = profile_rows(lines->profile, &count);
    lines->all = calloc(count + 1, sizeof *lines->all);
    struct buffer text = {0};
    bool fits = lines->all != NULL;
    for (size_t i = 0; fits && i < count; i++) {
        if (layout->is_left_out && layout->is_left_out[i])
            continue;
        buffer_clear(&text);
        format_group(&text, lines->profile, layout, rows[i].key);
        lines->all[lines->count++] = (struct folded_line){
            intern_add(&lines->groups, text.data, text.size), rows[i].key.stack, (uint32_t)i,
            folded_weigh(lines, rows[i].amount)};
        fits = !text.failed && !lines->groups.failed;
    }
    buffer_free(&text);
    return fits;
}

static int compare_lines(const void *left, const void *right, void *context) {
    const struct folded_lines *lines = context;
    const struct folded_line *a = left, *b = right;
    if (a->group != b->group)
        return strcmp(intern_get(&lines->groups, a->group, NULL),
                      intern_get(&lines->groups, b->group, NULL));
    return profile_compare_stacks(lines->profile, a->stack, b->stack);
}

static void merge_neighbours(struct folded_lines *lines) {
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        struct folded_line line = lines->all[i], *last = kept ? &lines->all[kept - 1] : NULL;
        if (last && last->group == line.group && last->stack == line.stack)
            last->weight = saturating_add(last->weight, line.weight);
        else
            lines->all[kept++] = line;
    }
    lines->count = kept;
}

static uint64_t sum_of_lines(const struct folded_lines *lines) {
    uint64_t sum = 0;
    for (size_t i = 0; i < lines->count; i++)
        sum = saturating_add(sum, lines->all[i].weight);
    return sum;
}

bool folded_measure(struct folded_lines *lines, const struct profile *profile,
                    const struct view *view, enum unit unit, enum unit preferred,
                    struct error *err) {
    bool is_time = view_is_time(view);
    *lines = (struct folded_lines){.profile = profile, .unit = unit};
    lines->counts_time = is_time && profile_has_mixed_intervals(profile);
    bool lacks_weights = !is_time && profile->imported.unweighed & view->activities;
    if (lacks_weights && unit != UNIT_DEFAULT && unit != UNIT_SAMPLES)
        return error_set(err,
                         "--unit %s: a file has only counts for the %s view; use --unit samples",
                         unit_names[unit], view->name);
    if (lines->unit == UNIT_DEFAULT && !is_time)
        lines->unit = lacks_weights ? UNIT_SAMPLES : view->unit;
    else if (lines->unit == UNIT_DEFAULT)
        lines->unit = profile->foreign_samples && !lines->counts_time ? UNIT_SAMPLES : preferred;
    if (lines->unit == UNIT_NS && is_time && profile->untimed)
        return error_set(err,
                         "--unit ns: %" PRIu64 " samples come from another profiler, which "
                         "records no time for them; use --unit samples",
                         profile->untimed);
    lines->per_sample = is_time ? profile_interval(profile, view) : 1;
    lines->total = folded_weigh(lines, profile->total);
    return true;
}

bool folded_build(struct folded_lines *lines, const struct profile *profile,
                  const struct layout *layout, enum unit preferred, struct error *err) {
    if (!folded_measure(lines, profile, profile->selection.view, layout->unit, preferred, err))
        return false;
    if (!add_lines(lines, layout))
        return error_set(err, "out of memory; read fewer recordings at once");
    if (layout->is_left_out)
        lines->total = sum_of_lines(lines);
    qsort_r(lines->all, lines->count, sizeof *lines->all, compare_lines, lines);
    if (!layout->keeps_rows)
        merge_neighbours(lines);
    return true;
}

void folded_free(struct folded_lines *lines) {
    free(lines->all);
    intern_free(&lines->groups);
}

uint64_t folded_weigh(const struct folded_lines *lines, struct amount amount) {
    if (lines->unit != UNIT_SAMPLES || lines->counts_time)
        return amount.weight;
    return saturating_add(amount.uncounted, saturating_scale(amount.counted, lines->per_sample, 1));
}

uint64_t folded_in_unit(const struct folded_lines *lines, uint64_t weight) {
    if (lines->unit != UNIT_SAMPLES)
        return weight;
    return saturating_add(weight, lines->per_sample / 2) / lines->per_sample;
}

uint64_t folded_round(const struct folded_lines *lines, struct rounding *rounding,
                      uint64_t weight) {
    rounding->weight = saturating_add(rounding->weight, weight);
    uint64_t count = folded_in_unit(lines, rounding->weight) - rounding->written;
    rounding->written += count;
    return count;
}

size_t folded_next_root(const char **rest, const char **frame) {
    const char *end = strchrnul(*rest, ROOT_SEPARATOR);
    *frame = *rest;
    *rest = end + (*end != '\0');
    return (size_t)(end - *frame);
}

struct human_text folded_humanize(const struct folded_lines *lines, uint64_t weight) {
    if (lines->unit != UNIT_SAMPLES)
        return lines->unit == UNIT_NS ? humanize_time(weight) : humanize_bytes(weight);
    uint64_t samples = folded_in_unit(lines, weight);
    return weight && !samples ? (struct human_text){"<1"} : humanize_count(samples);
}

const char *folded_measure_name(const struct folded_lines *lines) {
    return lines->unit == UNIT_NS ? "time" : unit_names[lines->unit];
}
