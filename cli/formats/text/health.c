#include "cli/formats/text/health.h"

#include "cli/base/humanize.h"
#include <string.h>

enum { LABEL_WIDTH = 20 };

static bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }

static size_t first_word_size(const char *name) {
    size_t size = *name ? 1 : 0;
    while (name[size] && !is_upper(name[size]))
        size++;
    return size;
}

/* Prints "queueFull" as "queue full", and the figures after it. */
static void write_row(FILE *out, int indent, const char *name, size_t size, struct human_text value,
                      struct human_text share, const char *description) {
    int width = fprintf(out, "%*s", 2 + indent, "") - 2;
    for (size_t i = 0; i < size; i++, width++) {
        if (is_upper(name[i]) && i > 0)
            width += fprintf(out, " ");
        fputc(is_upper(name[i]) ? name[i] - 'A' + 'a' : name[i], out);
    }
    fprintf(out, "%*s %10s", width < LABEL_WIDTH ? LABEL_WIDTH - width : 0, "", value.text);
    if (*share.text || *description)
        fprintf(out, " %7s", share.text);
    fprintf(out, "%s%s\n", *description ? "  " : "", description);
}

static bool same_group(const struct profile *profile, const struct health *a,
                       const struct health *b) {
    const char *a_name = profile_name(profile, a->name), *b_name = profile_name(profile, b->name);
    size_t size = first_word_size(a_name);
    return a->unit == HEALTH_IN_COUNTS && b->unit == HEALTH_IN_COUNTS && a_name[size] &&
           first_word_size(b_name) == size && b_name[size] && memcmp(a_name, b_name, size) == 0;
}

static struct human_text share_of(uint64_t part, uint64_t whole) {
    return part && whole ? humanize_share(part, whole) : (struct human_text){""};
}

static void write_single(FILE *out, const struct profile *profile, const struct health *field) {
    const char *name = profile_name(profile, field->name);
    struct human_text value = humanize_count(field->value), share = {""};
    if (field->unit == HEALTH_IN_NANOS) {
        value = humanize_time(field->value);
        if (strcmp(name, "blockedTime") != 0) /* The other times are CPU time. */
            share = share_of(field->value, profile_health_value(profile, "processTime"));
    } else if (field->unit == HEALTH_IN_BYTES) {
        value = humanize_bytes(field->value);
        share = (struct human_text){"peak"};
    }
    write_row(out, 0, name, strlen(name), value, share, profile_name(profile, field->description));
}

/* What was dropped is a share of all that the agent meant to record. A recording without `events`
 * does not say how much that was, unless it has only samples of time. */
static uint64_t attempted(const struct profile *profile, uint64_t dropped) {
    uint64_t events = profile_health_value(profile, "events");
    if (!events && profile->activities_seen & ~THREAD_TIME)
        return 0;
    uint64_t never_queued = saturating_add(profile_health_value(profile, "droppedQueueFull"),
                                           profile_health_value(profile, "droppedBusy"));
    uint64_t all = saturating_add(saturating_add(profile_health_value(profile, "samples"), events),
                                  never_queued);
    return all > dropped ? all : dropped;
}

/* Prints the total, then the members that are not 0. */
static void write_group(FILE *out, const struct profile *profile, const struct health *first,
                        const struct health *end) {
    const char *group = profile_name(profile, first->name);
    size_t prefix = first_word_size(group);
    uint64_t samples = profile_health_value(profile, "samples"), sum = 0;
    for (const struct health *field = first; field < end; field++)
        if (same_group(profile, first, field))
            sum = saturating_add(sum, field->value);
    if (strncmp(group, "dropped", prefix) == 0)
        samples = attempted(profile, sum);
    write_row(out, 0, group, prefix, humanize_count(sum), share_of(sum, samples), "");
    for (const struct health *field = first; field < end; field++) {
        if (!field->value || !same_group(profile, first, field))
            continue;
        const char *name = profile_name(profile, field->name) + prefix;
        write_row(out, 2, name, strlen(name), humanize_count(field->value),
                  share_of(field->value, samples), profile_name(profile, field->description));
    }
}

void health_write(FILE *out, const struct profile *profile) {
    enum { MAX_FIELDS = 1024 }; /* Grouping is quadratic, and each chunk can bring new names. */
    size_t count;
    const struct health *all = profile_health(profile, &count);
    count = count < MAX_FIELDS ? count : MAX_FIELDS;
    for (size_t i = 0; i < count; i++) {
        size_t earlier = 0, later = 0;
        for (size_t other = 0; other < count; other++) {
            bool grouped = same_group(profile, &all[i], &all[other]);
            earlier += grouped && other < i;
            later += grouped && other > i;
        }
        if (!earlier && later)
            write_group(out, profile, &all[i], all + count);
        else if (!earlier)
            write_single(out, profile, &all[i]);
    }
}
