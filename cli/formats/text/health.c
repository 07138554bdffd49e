#include "cli/formats/text/health.h"

#include "cli/base/fit.h"
#include <string.h>

enum { LABEL_WIDTH = 20, LAST_INDENT = 60 };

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
    width +=
        2 + fprintf(out, "%*s %10s", width < LABEL_WIDTH ? LABEL_WIDTH - width : 0, "", value.text);
    if (*share.text || *description)
        width += fprintf(out, " %7s%s", share.text, *description ? "  " : "");
    fit_wrap(out, width < LAST_INDENT ? (size_t)width : LAST_INDENT, description);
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

/* Counts that mean a loss, and the share of the samples from which each is worth telling. */
static const struct {
    const char *prefix;
    unsigned one_in; /* 0 for any. */
} faults[] = {{"dropped", 0},
              {"threadsSkipped", 0},
              {"incomplete", 100},
              {"truncated", 100},
              {"nativeGaps", 20}};

static uint64_t sum_with_prefix(const struct profile *profile, const char *prefix) {
    size_t count;
    const struct health *all = profile_health(profile, &count);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        if (strncmp(profile_name(profile, all[i].name), prefix, strlen(prefix)) == 0)
            sum = saturating_add(sum, all[i].value);
    return sum;
}

/* Whether a fault that the name belongs to, or any if it is NULL, is worth telling. */
static bool is_wrong(const struct profile *profile, const char *name) {
    uint64_t samples = profile_health_value(profile, "samples");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if ((!name || strncmp(name, faults[i].prefix, strlen(faults[i].prefix)) == 0) &&
            sum_with_prefix(profile, faults[i].prefix) >
                (faults[i].one_in ? samples / faults[i].one_in : 0))
            return true;
    return false;
}

static void write_fields(FILE *out, const struct profile *profile, bool only_faults) {
    enum { MAX_FIELDS = 1024 }; /* Grouping is quadratic, and each chunk can bring new names. */
    size_t count;
    const struct health *all = profile_health(profile, &count);
    count = count < MAX_FIELDS ? count : MAX_FIELDS;
    for (size_t i = 0; i < count; i++) {
        if (only_faults && !is_wrong(profile, profile_name(profile, all[i].name)))
            continue;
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

void health_write(FILE *out, const struct profile *profile) { write_fields(out, profile, false); }

void health_write_section(const struct printer *printer) {
    const struct profile *profile = printer->profile;
    bool shows_all = printer->report->shows_health;
    uint64_t cost = saturating_add(saturating_add(profile_health_value(profile, "handlerTime"),
                                                  profile_health_value(profile, "agentTime")),
                                   saturating_add(profile_health_value(profile, "probeTime"),
                                                  profile_health_value(profile, "throttleTime")));
    if (!profile->health.keys.count)
        return;
    if (shows_all || is_wrong(profile, NULL)) {
        printer_heading(printer,
                        shows_all ? "Health" : "Health: what went wrong; --health shows all");
        write_fields(printer->out, profile, !shows_all);
    } else {
        fprintf(printer->out,
                "\nHealth: nothing dropped; sampling took %s of CPU time; --health shows all\n",
                humanize_time(cost).text);
    }
}
