#include "cli/client/status.h"

#include "cli/attach/process_fs.h"
#include "cli/base/humanize.h"
#include "cli/base/json.h"
#include "cli/formats/text/health.h"
#include "common/ascii.h"
#include "common/control.h"
#include <stdlib.h>

#define LABEL "  %-12s "
#define NOT_LOADED "not loaded"
#define EACH_KEY(key, target)                                                                \
    for (const char *(key) = (target)->reply.size ? (const char *)(target)->reply.data : ""; \
         *(key); (key) = control_next(key))

static void print_path(const struct target *target, const char *label, const char *key) {
    const char *path = target_value(target, key);
    if (!*path)
        return;
    /* The JVM chose this path and is not trusted, so we print it and never open it. */
    printf(LABEL "%s", label, path);
    if (!process_fs_is_ours(&target->process))
        printf(" (from here, under /proc/%d/root)", target->process.pid);
    putchar('\n');
}

/* The sources of events that are on, beyond the samples of time. */
static void print_events(const struct target *target) {
#define AS_OPTION(option, ...) #option,
    static const char *const names[] = {JFR_SETTINGS_FIELDS(AS_OPTION)};
    bool has_any = false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char key[64];
        snprintf(key, sizeof key, "option.%s", names[i]);
        const char *value = target_value(target, key);
        if (!*value || strcmp(value, "off") == 0 || strcmp(names[i], "thread") == 0)
            continue;
        if (has_any)
            fputs(", ", stdout);
        else
            printf(LABEL, "Events");
        printf("%s %s", names[i], value);
        has_any = true;
    }
    if (has_any)
        putchar('\n');
}

static void print_summary(const struct target *target) {
    if (!*target_value(target, "elapsed"))
        return;
    if (*target_value(target, "tool"))
        printf(LABEL "sampler %s\n", "Consumer", target_value(target, "tool"));
    if (target_number(target, "samples"))
        printf(LABEL "%s samples in %s\n", "Recorded",
               humanize_count(target_number(target, "samples")).text,
               humanize_time(target_number(target, "elapsed")).text);
    printf(LABEL "java %s, native %s, wait %s\n", "Intervals", target_value(target, "option.java"),
           target_value(target, "option.native"), target_value(target, "option.wait"));
    if (strcmp(target_value(target, "option.thread"), "*") != 0)
        printf(LABEL "%s\n", "Threads", target_value(target, "option.thread"));
    print_events(target);
    print_path(target, "File", "file");
    print_path(target, "Stream", "stream");
    if (*target_value(target, "ringSamples"))
        printf(LABEL "%s samples of the last %s, in %s\n", "Ring",
               humanize_count(target_number(target, "ringSamples")).text,
               humanize_time(target_number(target, "ringSpan")).text,
               humanize_bytes(target_number(target, "ringBytes")).text);
}

/* An agent of another version may have fields that we cannot describe. */
static void add_health(struct profile *profile, const char *name, const char *value) {
#define AS_ROW(field, unit, description) {#field, HEALTH_UNIT_##unit, description},
    enum {
        HEALTH_UNIT_COUNT = HEALTH_IN_COUNTS,
        HEALTH_UNIT_NANOS = HEALTH_IN_NANOS,
        HEALTH_UNIT_BYTES = HEALTH_IN_BYTES
    };
    static const struct {
        const char *name;
        int unit;
        const char *description;
    } rows[] = {HEALTH_FIELDS(AS_ROW){NULL, HEALTH_IN_COUNTS, ""}}, *row;
    for (row = rows; row->name && strcmp(row->name, name) != 0;)
        row++;
    char text[256];
    struct health health = {.unit = (enum health_unit)row->unit,
                            .value = strtoull(value, NULL, 10)};
    snprintf(text, sizeof text, "%s", name);
    health.name = profile_add_name(profile, text);
    snprintf(text, sizeof text, "%s", row->description);
    health.description = profile_add_name(profile, text);
    profile_add_health(profile, health);
}

static void print_health(const struct target *target) {
    struct profile profile = {0};
    EACH_KEY(key, target) {
        if (ascii_after(key, "health."))
            add_health(&profile, ascii_after(key, "health."), control_value(key));
    }
    size_t count;
    profile_health(&profile, &count);
    if (count && !profile_failed(&profile)) {
        puts("\nHealth");
        health_write(stdout, &profile);
    }
    profile_free(&profile);
}

static void print_if_any(const struct target *target, const char *label, const char *key) {
    if (*target_value(target, key))
        printf(LABEL "%s\n", label, target_value(target, key));
}

/* A `consumer` key begins each tool's fields, and `consumer.options` is the last of them. */
static void print_consumers(const struct target *target) {
    const char *heading = "\nConsumers\n", *command = "", *pid = "";
    uint64_t elapsed = 0, samples = 0;
    EACH_KEY(key, target) {
        const char *value = control_value(key);
        if (strcmp(key, "consumer") == 0) {
            command = value;
        } else if (strcmp(key, "consumer.pid") == 0) {
            pid = value;
        } else if (strcmp(key, "consumer.elapsed") == 0) {
            elapsed = strtoull(value, NULL, 10);
        } else if (strcmp(key, "consumer.samples") == 0) {
            samples = strtoull(value, NULL, 10);
        } else if (strcmp(key, "consumer.options") == 0) {
            printf("%s" LABEL "pid %s, %s samples in %s, %s\n", heading, command, pid,
                   humanize_count(samples).text, humanize_time(elapsed).text, value);
            heading = "";
        }
    }
}

void status_print_text(const struct target *target) {
    printf("%d (%s)\n", target->process.pid, target->name.text);
    if (target->socket < 0) {
        printf(LABEL NOT_LOADED "\n", "State");
        return;
    }
    bool has_past = !target_is_recording(target) && *target_value(target, "elapsed");
    printf(LABEL "%s%s\n", "State", target_value(target, "state"),
           has_past ? "; what follows is of the last recording" : "");
    printf(LABEL "%s\n", "Agent", target_value(target, "version"));
    print_if_any(target, "Unavailable", "unavailable");
    print_if_any(target, "Waiting", "waiting");
    print_if_any(target, "Switching", "switching");
    print_if_any(target, "Seccomp", "seccomp");
    print_summary(target);
    if (*target_value(target, "timer"))
        printf(LABEL "%s, signal %s\n", "Timer", target_value(target, "timer"),
               target_value(target, "signal"));
    if (target_number(target, "readers") || target_number(target, "missedByReaders"))
        printf(LABEL "%s; %s samples missed\n", "Readers", target_value(target, "readers"),
               humanize_count(target_number(target, "missedByReaders")).text);
    EACH_KEY(key, target) {
        if (strcmp(key, "warning") == 0)
            printf(LABEL "%s\n", "Warning", control_value(key));
    }
    print_consumers(target);
    print_if_any(target, "All together", "combined");
    puts("\nOptions");
    EACH_KEY(key, target) {
        if (ascii_after(key, "option."))
            printf("  %-17s %s\n", ascii_after(key, "option."), control_value(key));
    }
    print_health(target);
}

static void put_value(json_object *object, const char *key, const char *value) {
    if (*value && !value[strspn(value, ASCII_DIGITS)])
        json_put_number(object, key, strtoll(value, NULL, 10));
    else
        json_put_text(object, key, value);
}

bool status_print_json(const struct target *target, struct error *err) {
    json_object *all = json_object_new_object(), *options = json_object_new_object(),
                *health = json_object_new_object(), *warnings = json_object_new_array(),
                *consumers = json_object_new_array(), *consumer = NULL;
    json_put_number(all, "pid", target->process.pid);
    json_put_text(all, "name", target->name.text);
    json_put_text(all, "state", NOT_LOADED);
    EACH_KEY(key, target) {
        const char *value = control_value(key);
        if (strcmp(key, "consumer") == 0)
            json_object_array_add(consumers, consumer = json_object_new_object());
        if (consumer && ascii_after(key, "consumer"))
            put_value(consumer,
                      ascii_after(key, "consumer.") ? ascii_after(key, "consumer.") : "command",
                      value);
        else if (ascii_after(key, "option."))
            json_put_text(options, ascii_after(key, "option."), value);
        else if (ascii_after(key, "health."))
            json_put_number(health, ascii_after(key, "health."), strtoll(value, NULL, 10));
        else if (strcmp(key, "warning") == 0)
            json_object_array_add(warnings, json_object_new_string(value));
        else
            put_value(all, key, value);
    }
    json_object_object_add(all, "options", options);
    json_object_object_add(all, "health", health);
    json_object_object_add(all, "warnings", warnings);
    json_object_object_add(all, "consumers", consumers);
    return json_print(stdout, all, err);
}

void status_print_outcome(struct target *target, const char *what) {
    printf("%s %d (%s)\n", what, target->process.pid, target->name.text);
    print_summary(target);
    if (*target_value(target, "waiting"))
        fprintf(stderr, "sampler: %s\n", target_value(target, "waiting"));
    target_print_warnings(target);
}
