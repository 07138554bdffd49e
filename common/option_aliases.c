#include "common/option_aliases.h"

#include "common/ascii.h"
#include "common/option_equivalents.h"
#include <stdlib.h>

/* async-profiler's defaults. */
#define WALL_INTERVAL (50 * MILLISECOND)
#define ALLOC_INTERVAL (512 * KILOBYTE)
#define LOCK_THRESHOLD (10 * MICROSECOND)

enum { EVENT_CPU = 1, EVENT_WALL = 2, EVENT_ALLOC = 4, EVENT_LOCK = 8, MAX_DIGITS = 18 };

static unsigned event_named(const char *name) {
    static const struct {
        const char *name;
        unsigned event;
    } events[] = {{"cpu", EVENT_CPU},       {"itimer", EVENT_CPU}, {"ctimer", EVENT_CPU},
                  {"cpu-clock", EVENT_CPU}, {"wall", EVENT_WALL},  {"alloc", EVENT_ALLOC},
                  {"lock", EVENT_LOCK}};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        if (ascii_same(name, events[i].name))
            return events[i].event;
    return 0;
}

struct aliases option_aliases_begin(const char *text) {
    for (const char *at = text; at; at = strchr(at, ','))
        if (ascii_after(at += strspn(at, ",\"'" ASCII_SPACES), "event="))
            return (struct aliases){.has_event = true};
    return (struct aliases){.has_event = false};
}

static bool is_number(const char *text) {
    return *text && !text[strspn(text, ASCII_DIGITS)] && strlen(text) <= MAX_DIGITS;
}

const char *option_aliases_time(const char *text, struct units_text *scratch) {
    size_t digits = strspn(text, ASCII_DIGITS);
    const char *unit = text + digits;
    if (!digits || digits > MAX_DIGITS || (*unit && (unit[1] || !strchr("nNuUmM", *unit))))
        return text;
    snprintf(scratch->text, sizeof scratch->text, "%.*s%ss", (int)digits, text, *unit ? unit : "n");
    return scratch->text;
}

/* Without `event=`, a bare number is taken only where no other unit could be meant. */
static const char *translate_value(struct aliases *aliases, const char *key, const char *value) {
    int64_t number = is_number(value) ? strtoll(value, NULL, 10) : 0;
    if (ascii_same(key, "wall") ||
        (ascii_same(key, "interval") && (aliases->has_event || number >= MIN_INTERVAL)) ||
        (ascii_same(key, "lock") && aliases->has_event))
        return option_aliases_time(value, &aliases->value);
    if (!ascii_same(key, "alloc") || !aliases->has_event || !number)
        return value;
    aliases->value = units_format_size(number);
    return aliases->value.text;
}

static bool refuse_event(const char *name, struct error *err) {
    if (strchr(name, '.'))
        return error_set(err,
                         "event=%.200s: no such event; count a method's calls with calls=%.200s",
                         name, name);
    if (!option_equivalents_explain(name, NULL, err))
        error_set(err, "event=%.200s: no such event; use cpu, wall, alloc or lock", name);
    return false;
}

bool option_aliases_translate(struct aliases *aliases, const char **key, const char **value,
                              struct error *err) {
    bool is_event = ascii_same(*key, "event");
    unsigned event = event_named(is_event && *value ? *value : *key);
    if (is_event && !event)
        return refuse_event(*value ? *value : "", err);
    /* For alloc and lock, async-profiler takes 0 to mean its default. */
    bool is_default = !*value || (event && aliases->has_event && strcmp(*value, "0") == 0);
    if (is_event || (is_default && (event || ascii_same(*key, "jfr")))) {
        aliases->events |= event;
        *key = NULL;
    } else if (*value) {
        *value = translate_value(aliases, *key, *value);
        aliases->events |= event & EVENT_WALL;
        *key = event == EVENT_WALL ? "wait" : *key;
    }
    return true;
}

static void imply(struct options *options, uint64_t bit, int64_t *field, int64_t value) {
    if (!(options->given & bit))
        *field = value;
    options->given |= bit;
}

void option_aliases_finish(const struct aliases *aliases, struct options *options, bool only_adds) {
    unsigned events = aliases->events;
    bool is_exclusive = aliases->has_event && !only_adds && !(events & EVENT_CPU);
    if (is_exclusive)
        imply(options, OPTION_BIT(interval), &options->interval,
              events & EVENT_WALL ? WALL_INTERVAL : 0);
    if (events & EVENT_WALL)
        imply(options, OPTION_BIT(wait), &options->wait,
              is_exclusive ? options->interval : WALL_INTERVAL);
    if (events & EVENT_ALLOC)
        imply(options, OPTION_BIT(alloc), &options->alloc, ALLOC_INTERVAL);
    if (events & EVENT_LOCK)
        imply(options, OPTION_BIT(lock), &options->lock, LOCK_THRESHOLD);
}
