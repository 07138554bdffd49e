#include "common/option_value.h"

#include "common/ascii.h"
#include "common/signals.h"
#include <inttypes.h>
#include <stdlib.h>

enum { USUAL_RING = 120000, SMALLEST_ROTATION = 64 * 1024 };

bool value_refuse(const struct spec *spec, const char *text, const char *cause, struct error *err) {
    return error_set(err, "%s=%.200s: %s; use %s", spec->name, text, cause, spec->values);
}

static bool means_zero(const struct spec *spec, const char *text) {
    return spec->zero && ascii_same(text, spec->zero);
}

static bool set_in_range(const struct spec *spec, const char *text, int64_t value, void *field,
                         struct error *err) {
    if (value > spec->max)
        return value_refuse(spec, text, "too large", err);
    if (value < spec->min && !(value == 0 && spec->zero))
        return value_refuse(spec, text, "too small", err);
    *(int64_t *)field = value;
    return true;
}

static bool parse_duration(const struct spec *spec, const char *text, void *field,
                           struct error *err) {
    int64_t value = 0;
    const char *cause = means_zero(spec, text) ? NULL : units_parse_duration(text, &value);
    return cause ? value_refuse(spec, text, cause, err)
                 : set_in_range(spec, text, value, field, err);
}

static bool parse_size(const struct spec *spec, const char *text, void *field, struct error *err) {
    int64_t value = 0;
    const char *cause = means_zero(spec, text) ? NULL : units_parse_size(text, &value);
    return cause ? value_refuse(spec, text, cause, err)
                 : set_in_range(spec, text, value, field, err);
}

static bool parse_count(const struct spec *spec, const char *text, void *field, struct error *err) {
    char *end;
    int64_t value = strtoll(text, &end, 10); /* Overflow saturates, so the range catches it. */
    if (*end && !means_zero(spec, text))
        return value_refuse(spec, text, "not a whole number", err);
    return set_in_range(spec, text, value, field, err);
}

/* Returns the next word of a list such as "a, b or c". */
static const char *next_word(const char *list) {
    list += strcspn(list, ", ");
    list += strspn(list, ", ");
    return strncmp(list, "or ", 3) == 0 ? list + 3 : list;
}

/* Returns the word's index in such a list, or -1. */
static int index_in(const char *list, const char *word) {
    for (int place = 0; *list; place++, list = next_word(list))
        if (ascii_after(list, word) == list + strcspn(list, ", "))
            return place;
    return -1;
}

static bool parse_word(const struct spec *spec, const char *text, void *field, struct error *err) {
    int place = index_in(spec->values, text);
    if (place < 0)
        return value_refuse(spec, text, "no such choice", err);
    *(int64_t *)field = place;
    return true;
}

static bool parse_switch(const struct spec *spec, const char *text, void *field,
                         struct error *err) {
    int place = index_in("off, on, false, true, no, yes, 0, 1", text);
    if (place < 0)
        return value_refuse(spec, text, "no such choice", err);
    *(int64_t *)field = place % 2;
    return true;
}

static bool parse_signal(const struct spec *spec, const char *text, void *field,
                         struct error *err) {
    int number = signals_parse(text);
    const char *cause = means_zero(spec, text) ? NULL : signals_why_unusable(number);
    if (cause)
        return value_refuse(spec, text, cause, err);
    *(int64_t *)field = number;
    return true;
}

static bool parse_text(const struct spec *spec, const char *text, void *field, struct error *err) {
    size_t length = means_zero(spec, text) ? 0 : strlen(text);
    if (length > (size_t)spec->max)
        return error_set(err, "%s=%.60s...: too long; use at most %" PRId64 " bytes", spec->name,
                         text, spec->max);
    memcpy(field, text, length);
    ((char *)field)[length] = '\0';
    return true;
}

static bool parse_file(const struct spec *spec, const char *text, void *field, struct error *err) {
    enum { TOOL_FORMAT_COUNT = 7 }; /* The tool can write the first so many of these formats. */
    static const char *const foreign[] = {
        ".collapsed", ".html",  ".pb.gz", ".speedscope.json", ".otlp", ".txt", ".folded", ".htm",
        ".svg",       ".pprof", ".json",  ".jfr.gz",          NULL};
    size_t length = strlen(text);
    for (const char *const *ending = foreign; *ending; ending++) {
        if (length < strlen(*ending) || !ascii_same(text + length - strlen(*ending), *ending))
            continue;
        size_t stem = length - strlen(*ending);
        int shown = stem < 160 ? (int)stem : 160;
        return error_set(err,
                         "%s=%.180s: the agent writes only JFR; use %s=%.*s.jfr, then run: "
                         "sampler convert %.*s.jfr -o %.*s%s",
                         spec->name, text, spec->name, shown, text, shown, text, shown, text,
                         ending < foreign + TOOL_FORMAT_COUNT ? *ending : ".html");
    }
    return parse_text(spec, text, field, err);
}

static bool parse_globs(const struct spec *spec, const char *text, void *field, struct error *err) {
    if (!text[strspn(text, "+" ASCII_SPACES)])
        return value_refuse(spec, text, "names no thread", err);
    return parse_text(spec, ascii_same(text, "off") ? spec->zero : text, field, err);
}

/* Takes names as class files, Javadoc and method references spell them, and drops spaces. */
static bool parse_methods(const struct spec *spec, const char *text, void *field,
                          struct error *err) {
    if (!text[strspn(text, "+" ASCII_SPACES)])
        return value_refuse(spec, text, "names no method", err);
    if (strchr(text, '('))
        return value_refuse(spec, text, "a pattern has no parameters, and covers all overloads",
                            err);
    if (!parse_text(spec, text, field, err))
        return false;
    char *to = field;
    for (const char *at = field; *at; at++) {
        bool is_reference = at[0] == ':' && at[1] == ':';
        at += is_reference;
        if (!ascii_is_space(*at))
            *to++ = (char)(is_reference || *at == '/' || *at == '#' ? '.' : *at);
    }
    *to = '\0';
    return true;
}

static bool parse_ring(const struct spec *spec, const char *text, void *field, struct error *err) {
    struct extent *ring = field;
    *ring = (struct extent){.amount = ascii_same(text, "on") ? USUAL_RING : 0};
    if (ring->amount)
        return true;
    return text[strspn(text, ASCII_DIGITS)] ? parse_duration(spec, text, &ring->nanos, err)
                                            : parse_count(spec, text, &ring->amount, err);
}

/* The text is tried as a duration first, so that `m` means minutes and not megabytes. */
static bool parse_rotation(const struct spec *spec, const char *text, void *field,
                           struct error *err) {
    struct extent *rotate = field;
    int64_t value = 0;
    *rotate = (struct extent){0};
    if (means_zero(spec, text) || !units_parse_duration(text, &value))
        return set_in_range(spec, text, value, &rotate->nanos, err);
    const char *cause = units_parse_size(text, &rotate->amount);
    if (cause)
        return value_refuse(
            spec, text,
            strstr(cause, "unit is") ? "the unit is not one of ms, s, m, h, kb, mb, gb" : cause,
            err);
    return !rotate->amount || rotate->amount >= SMALLEST_ROTATION ||
           value_refuse(spec, text, "too small", err);
}

static const char *show_duration(const struct spec *spec, const void *field,
                                 struct units_text *scratch) {
    (void)spec;
    *scratch = units_format_duration(*(const int64_t *)field);
    return *(const int64_t *)field ? scratch->text : NULL;
}

static const char *show_size(const struct spec *spec, const void *field,
                             struct units_text *scratch) {
    (void)spec;
    *scratch = units_format_size(*(const int64_t *)field);
    return *(const int64_t *)field ? scratch->text : NULL;
}

static const char *show_count(const struct spec *spec, const void *field,
                              struct units_text *scratch) {
    (void)spec;
    snprintf(scratch->text, sizeof scratch->text, "%" PRId64, *(const int64_t *)field);
    return *(const int64_t *)field ? scratch->text : NULL;
}

static const char *show_word(const struct spec *spec, const void *field,
                             struct units_text *scratch) {
    const char *word = spec->values;
    for (int64_t place = *(const int64_t *)field; place > 0; place--)
        word = next_word(word);
    snprintf(scratch->text, sizeof scratch->text, "%.*s", (int)strcspn(word, ", "), word);
    return scratch->text;
}

static const char *show_switch(const struct spec *spec, const void *field,
                               struct units_text *scratch) {
    (void)spec, (void)scratch;
    return *(const int64_t *)field ? "on" : "off";
}

static const char *show_text(const struct spec *spec, const void *field,
                             struct units_text *scratch) {
    (void)spec, (void)scratch;
    return *(const char *)field ? field : NULL;
}

static const char *show_extent(const struct spec *spec, const void *field,
                               struct units_text *scratch) {
    const struct extent *extent = field;
    if (extent->nanos)
        return show_duration(spec, &extent->nanos, scratch);
    return (spec->kind == &value_ring ? show_count : show_size)(spec, &extent->amount, scratch);
}

const struct value_kind value_duration = {parse_duration, show_duration, true};
const struct value_kind value_size = {parse_size, show_size, true};
const struct value_kind value_count = {parse_count, show_count, false};
const struct value_kind value_word = {parse_word, show_word, false};
const struct value_kind value_switch = {parse_switch, show_switch, false};
const struct value_kind value_signal = {parse_signal, show_count, false};
const struct value_kind value_text = {parse_text, show_text, false};
const struct value_kind value_file = {parse_file, show_text, false};
const struct value_kind value_methods = {parse_methods, show_text, false};
const struct value_kind value_globs = {parse_globs, show_text, false};
const struct value_kind value_ring = {parse_ring, show_extent, true};
const struct value_kind value_rotation = {parse_rotation, show_extent, true};
