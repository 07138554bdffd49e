#include "common/options.h"

#include "common/ascii.h"
#include "common/signals.h"
#include "common/typo.h"
#include "common/units.h"
#include <fnmatch.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

struct spec;
typedef bool parser(const struct spec *spec, const char *text, void *field, struct error *err);
static parser parse_duration, parse_size, parse_count, parse_word, parse_switch, parse_signal,
    parse_file, parse_globs;

#define MIN_INTERVAL (100 * MICROSECOND)

/* Name, parser, default, the word for 0, least, most, the values in words, and meaning. The words
 * of parse_word are in the order of their enum. */
#define OPTIONS(X)                                                                                \
    X(interval, parse_duration, "10ms", "off", MIN_INTERVAL, HOUR, "100us to 1h, or off",         \
      "Sets java and native, unless they are given too")                                          \
    X(java, parse_duration, "10ms", "off", MIN_INTERVAL, HOUR, "100us to 1h, or off",             \
      "One sample per this much CPU time in Java code and its stubs")                             \
    X(native, parse_duration, "10ms", "off", MIN_INTERVAL, HOUR, "100us to 1h, or off",           \
      "One sample per this much time running outside Java, or blocked in a native method")        \
    X(wait, parse_duration, "off", "off", MIN_INTERVAL, HOUR, "100us to 1h, or off",              \
      "One sample per this much time parked, sleeping, or waiting for a monitor or a CPU")        \
    X(file, parse_file, "sampler-%p.jfr", "off", 0, PATH_MAX - 1, "a path, or off",               \
      "The recording; %p is the pid, %h the host, %t the start time")                             \
    X(flush, parse_duration, "1s", NULL, 10 * MILLISECOND, HOUR, "10ms to 1h",                    \
      "How often the file is written: the most that a crash can lose")                            \
    X(duration, parse_duration, "off", "off", 1, INT64_MAX / 2, "a time such as 30s, or off",     \
      "Stop after this long")                                                                     \
    X(depth, parse_count, "2048", NULL, 1, 65536, "1 to 65536",                                   \
      "Deepest stack kept; a deeper one keeps its leaf end")                                      \
    X(thread, parse_globs, "*", "*", 0, sizeof((struct options *)0)->thread - 1,                  \
      "globs joined by +", "Sample only threads whose name matches one of these")                 \
    X(memory, parse_size, "64mb", NULL, 8 * MEGABYTE, 64 * GIGABYTE, "8mb to 64gb",               \
      "Cap on the agent's tables and buffers")                                                    \
    X(timer, parse_word, "auto", NULL, 0, 0, "auto, posix or perf",                               \
      "The kind of CPU timer that each thread gets")                                              \
    X(signal, parse_signal, "auto", "auto", 0, 0, "auto, or a free signal such as SIGPROF or 27", \
      "The signal that interrupts a thread for a sample")                                         \
    X(onerror, parse_word, "exit", NULL, 0, 0, "exit or warn",                                    \
      "With warn, the JVM runs on if the recording cannot begin")                                 \
    X(quiet, parse_switch, "off", NULL, 0, 0, "no value, on or off", "Print only warnings")

#define AS_ROW(name, ...) ROW_##name,
#define AS_SPEC(name, ...) {#name, offsetof(struct options, name), __VA_ARGS__},
#define AS_LISTED(name, ...) ", " #name

enum { OPTIONS(AS_ROW) ROW_COUNT };

static const struct spec {
    const char *name;
    size_t offset;
    parser *parse;
    const char *preset, *zero;
    int64_t min, max;
    const char *values, *meaning;
} specs[] = {OPTIONS(AS_SPEC)};

static bool refuse(const struct spec *spec, const char *text, const char *cause,
                   struct error *err) {
    return error_set(err, "%s=%.200s: %s; use %s", spec->name, text, cause, spec->values);
}

static bool means_zero(const struct spec *spec, const char *text) {
    return spec->zero && ascii_same(text, spec->zero);
}

static bool set_in_range(const struct spec *spec, const char *text, int64_t value, void *field,
                         struct error *err) {
    if (value > spec->max)
        return refuse(spec, text, "too large", err);
    if (value < spec->min && !(value == 0 && spec->zero))
        return refuse(spec, text, "too small", err);
    *(int64_t *)field = value;
    return true;
}

static bool parse_duration(const struct spec *spec, const char *text, void *field,
                           struct error *err) {
    int64_t value = 0;
    const char *cause = means_zero(spec, text) ? NULL : units_parse_duration(text, &value);
    return cause ? refuse(spec, text, cause, err) : set_in_range(spec, text, value, field, err);
}

static bool parse_size(const struct spec *spec, const char *text, void *field, struct error *err) {
    int64_t value = 0;
    const char *cause = units_parse_size(text, &value);
    return cause ? refuse(spec, text, cause, err) : set_in_range(spec, text, value, field, err);
}

static bool parse_count(const struct spec *spec, const char *text, void *field, struct error *err) {
    char *end;
    int64_t value = strtoll(text, &end, 10); /* Overflow saturates, so the range catches it. */
    if (*end)
        return refuse(spec, text, "not a whole number", err);
    return set_in_range(spec, text, value, field, err);
}

/* The place of a word in a list such as "a, b or c", or -1. */
static int place_in(const char *list, const char *word) {
    for (int place = 0; *list; place++) {
        size_t length = strcspn(list, ", ");
        if (ascii_after(list, word) == list + length)
            return place;
        list += length + strspn(list + length, ", ");
        list += strncmp(list, "or ", 3) == 0 ? 3 : 0;
    }
    return -1;
}

static bool parse_word(const struct spec *spec, const char *text, void *field, struct error *err) {
    int place = place_in(spec->values, text);
    if (place < 0)
        return refuse(spec, text, "no such choice", err);
    *(int64_t *)field = place;
    return true;
}

static bool parse_switch(const struct spec *spec, const char *text, void *field,
                         struct error *err) {
    int place = place_in("off, on, false, true, no, yes, 0, 1", text);
    if (place < 0)
        return refuse(spec, text, "no such choice", err);
    *(int64_t *)field = place % 2;
    return true;
}

static bool parse_signal(const struct spec *spec, const char *text, void *field,
                         struct error *err) {
    int number = signals_parse(text);
    const char *cause = means_zero(spec, text) ? NULL : signals_objection(number);
    if (cause)
        return refuse(spec, text, cause, err);
    *(int64_t *)field = number;
    return true;
}

static bool set_text(const struct spec *spec, const char *text, char *field, struct error *err) {
    size_t length = means_zero(spec, text) ? 0 : strlen(text);
    if (length > (size_t)spec->max)
        return error_set(err, "%s=%.60s...: too long; use at most %" PRId64 " bytes", spec->name,
                         text, spec->max);
    memcpy(field, text, length);
    field[length] = '\0';
    return true;
}

static bool parse_file(const struct spec *spec, const char *text, void *field, struct error *err) {
    static const char *const foreign[] = {
        ".collapsed",       ".folded", ".html", ".htm", ".svg",    ".pb.gz", ".pprof",
        ".speedscope.json", ".json",   ".otlp", ".txt", ".jfr.gz", NULL};
    size_t length = strlen(text);
    for (const char *const *ending = foreign; *ending; ending++) {
        if (length < strlen(*ending) || !ascii_same(text + length - strlen(*ending), *ending))
            continue;
        size_t stem = length - strlen(*ending);
        int shown = stem < 160 ? (int)stem : 160;
        return error_set(err,
                         "file=%.180s: the agent writes only JFR; use file=%.*s.jfr, then run: "
                         "sampler convert %.*s.jfr -o %.*s.collapsed",
                         text, shown, text, shown, text, shown, text);
    }
    return set_text(spec, text, field, err);
}

static bool parse_globs(const struct spec *spec, const char *text, void *field, struct error *err) {
    if (!text[strspn(text, "+" ASCII_SPACES)])
        return refuse(spec, text, "names no thread", err);
    return set_text(spec, text, field, err);
}

static char *trim(char *text) {
    text += strspn(text, ASCII_SPACES);
    for (size_t length = strlen(text); length && ascii_is_space(text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static bool is_quote(char c) { return c == '"' || c == '\''; }

/* Quotes reach us from places that no shell reads, such as a service's unit file. */
static char *unquote(char *text) {
    for (text = trim(text); is_quote(*text); text = trim(text + 1)) {
        char *last = text + strlen(text) - 1;
        if (last == text || *last != *text)
            break;
        *last = '\0';
    }
    return text;
}

/* Cuts the next option off *rest, which becomes NULL after the last. A value in quotes may hold
 * commas. */
static char *next_item(char **rest) {
    char *item = *rest, *at = item + strcspn(item, "=,");
    if (*at == '=') {
        at += 1 + strspn(at + 1, ASCII_SPACES);
        char *closing = is_quote(*at) ? strchr(at + 1, *at) : NULL;
        at = closing ? closing : at;
    }
    *rest = strchr(at, ',');
    if (*rest)
        *(*rest)++ = '\0';
    return trim(item);
}

static const char *nearest_key(const char *key) {
    struct typo typo = {.typed = key};
    for (const struct spec *spec = specs; spec < specs + ROW_COUNT; spec++)
        typo_consider(&typo, spec->name);
    return typo.nearest;
}

static bool refuse_key(const char *key, const char *value, const struct spec *previous,
                       struct error *err) {
    static const char listed[] = OPTIONS(AS_LISTED);
    const char *nearest = nearest_key(key);
    error_set(err, "%.100s%s%.200s: no such option", key, value ? "=" : "", value ? value : "");
    if (nearest)
        return error_set(err, "%s; did you mean %s?", err->text, nearest);
    if (!value && previous == &specs[ROW_thread])
        return error_set(err, "%s; join thread names with +, as in thread=main+%.100s", err->text,
                         key);
    return error_set(err, "%s; use one of %s", err->text, listed + 2);
}

/* Whether another option follows a space or a semicolon inside the value. */
static bool holds_an_option(const char *value) {
    for (const char *at = value; (at = strpbrk(at, ";" ASCII_SPACES));) {
        at++;
        for (const struct spec *spec = specs; spec < specs + ROW_COUNT; spec++) {
            const char *rest = ascii_after(at, spec->name);
            if (rest && *rest == '=')
                return true;
        }
    }
    return false;
}

static bool is_split_decimal(const char *value, const char *rest) {
    return !value[strspn(value, ASCII_DIGITS)] && rest && ascii_is_digit(*rest);
}

/* `value` is NULL if there was no '='; `rest` is what follows the option's comma, if any. */
static bool apply(struct options *options, const struct spec *spec, const char *value,
                  const char *rest, struct error *err) {
    if (!value && spec->parse == parse_switch)
        value = "on";
    if (!value)
        return error_set(err,
                         "%s: needs a value, as in %s=%s; jcmd cuts options at the first = unless "
                         "they are quoted twice: '\"interval=10ms,file=a.jfr\"'",
                         spec->name, spec->name, spec->preset);
    if (!*value)
        return refuse(spec, value, "the value is empty", err);
    if (holds_an_option(value))
        return error_set(err, "%s=%.200s: several options in one; separate them with commas",
                         spec->name, value);
    if ((spec->parse == parse_duration || spec->parse == parse_size) &&
        is_split_decimal(value, rest)) {
        int length = MIN((int)strcspn(rest, ","), 40);
        return error_set(err, "%s=%.40s,%.*s: a comma ends an option; write %s=%.40s.%.*s",
                         spec->name, value, length, rest, spec->name, value, length, rest);
    }
    options->given |= UINT64_C(1) << (spec - specs);
    return spec->parse(spec, value, (char *)options + spec->offset, err);
}

static bool apply_all(struct options *options, char *rest, struct error *err) {
    for (const struct spec *previous = NULL; rest;) {
        char *value = unquote(next_item(&rest));
        if (!*value)
            continue;
        const char *key = trim(strsep(&value, "="));
        value = value ? unquote(value) : NULL;
        const struct spec *spec = specs;
        while (spec < specs + ROW_COUNT && !ascii_same(key, spec->name))
            spec++;
        if (spec == specs + ROW_COUNT)
            return refuse_key(key, value, previous, err);
        if (!apply(options, spec, value, rest, err))
            return false;
        previous = spec;
    }
    return true;
}

void options_init(struct options *options) {
    struct error unused;
    memset(options, 0, sizeof *options);
    for (const struct spec *spec = specs; spec < specs + ROW_COUNT; spec++)
        spec->parse(spec, spec->preset, (char *)options + spec->offset, &unused);
}

bool options_parse(struct options *options, const char *text, struct error *err) {
    struct options next = *options;
    char *copy = strdup(text ? text : "");
    if (!copy)
        return error_set(err, "%.200s: out of memory; free some and try again", text ? text : "");
    bool applied = apply_all(&next, unquote(copy), err);
    free(copy);
    if (!applied)
        return false;
    if (!(next.given >> ROW_java & 1))
        next.java = next.interval;
    if (!(next.given >> ROW_native & 1))
        next.native = next.interval;
    *options = next;
    return true;
}

bool options_select_thread(const struct options *options, const char *name) {
    if (!options->thread[0])
        return true;
    char globs[sizeof options->thread];
    memcpy(globs, options->thread, sizeof globs);
    for (char *rest = globs; rest;) {
        const char *glob = trim(strsep(&rest, "+"));
        /* A name such as `worker[1]` does not match itself as a glob. */
        if (*glob && (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0))
            return true;
    }
    return false;
}

void options_print(FILE *out, bool markdown) {
    for (const struct spec *spec = specs; spec < specs + ROW_COUNT; spec++) {
        if (markdown)
            fprintf(out, "| `%s` | `%s` | %s | %s |\n", spec->name, spec->preset, spec->values,
                    spec->meaning);
        else
            fprintf(out, "  %-9s %s\n  %-9s (%s; default %s)\n", spec->name, spec->meaning, "",
                    spec->values, spec->preset);
    }
}
