#include "common/options.h"

#include "common/ascii.h"
#include "common/option_aliases.h"
#include "common/option_equivalents.h"
#include "common/option_value.h"
#include "common/typo.h"
#include <fnmatch.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

#define AS_SPEC(field, sharing, name, kind, ...) \
    {name, offsetof(struct options, field), &(kind), __VA_ARGS__},
#define AS_LISTED(field, sharing, name, ...) ", " name
#define AS_CHANGEABLE(field, sharing, ...) \
    | (SHARING_##sharing == SHARING_FIXED ? 0 : OPTION_BIT(field))

static const uint64_t changeable = 0 OPTIONS(AS_CHANGEABLE);
static const struct spec specs[] = {OPTIONS(AS_SPEC)};

static char *trim(char *text) {
    text += strspn(text, ASCII_SPACES);
    for (size_t length = strlen(text); length && ascii_is_space(text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static bool is_quote(char c) { return c == '"' || c == '\''; }

/* Quotes reach the agent from places that no shell reads, such as a service's unit file. */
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
    for (const struct spec *spec = specs; spec < specs + OPTION_COUNT; spec++)
        typo_consider(&typo, spec->name);
    return typo.nearest;
}

static bool refuse_key(const char *key, const char *value, const struct spec *previous,
                       struct error *err) {
    static const char listed[] = OPTIONS(AS_LISTED);
    const char *nearest = nearest_key(key);
    bool follows_methods = previous && previous->kind == &value_methods;
    bool may_be_glob = !value && (previous == &specs[OPTION_thread] || follows_methods);
    if (!may_be_glob && option_equivalents_explain(key, value, err))
        return false;
    error_set(err, "%.100s%s%.200s: no such option", key, value ? "=" : "", value ? value : "");
    if (nearest)
        return error_set(err, "%s; did you mean %s?", err->text, nearest);
    if (!value && previous == &specs[OPTION_thread])
        return error_set(err, "%s; join thread names with +, as in thread=main+%.100s", err->text,
                         key);
    if (!value && follows_methods)
        return error_set(err, "%s; join patterns with +, as in %s=com.shop.*+%.100s", err->text,
                         previous->name, key);
    return error_set(err, "%s; use one of %s", err->text, listed + 2);
}

/* Whether another option follows a space or a semicolon inside the value. */
static bool holds_an_option(const char *value) {
    for (const char *at = value; (at = strpbrk(at, ";" ASCII_SPACES));) {
        at++;
        for (const struct spec *spec = specs; spec < specs + OPTION_COUNT; spec++) {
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
    if (!value && spec->kind == &value_switch)
        value = "on";
    if (!value)
        return error_set(err,
                         "%s: needs a value, as in %s=%s; jcmd cuts options at the first = unless "
                         "they are quoted twice: '\"interval=10ms,file=a.jfr\"'",
                         spec->name, spec->name, spec->preset);
    if (!*value)
        return value_refuse(spec, value, "the value is empty", err);
    if (holds_an_option(value))
        return error_set(err, "%s=%.200s: several options in one; separate them with commas",
                         spec->name, value);
    if (spec->kind->has_decimals && is_split_decimal(value, rest)) {
        int length = MIN((int)strcspn(rest, ","), 40);
        return error_set(err, "%s=%.40s,%.*s: a comma ends an option; write %s=%.40s.%.*s",
                         spec->name, value, length, rest, spec->name, value, length, rest);
    }
    options->given |= UINT64_C(1) << (spec - specs);
    return spec->kind->parse(spec, value, (char *)options + spec->offset, err);
}

static bool apply_all(struct options *options, char *rest, bool is_change, struct error *err) {
    struct aliases aliases = option_aliases_begin(rest);
    for (const struct spec *previous = NULL; rest;) {
        char *item = unquote(next_item(&rest));
        if (!*item)
            continue;
        const char *key = trim(strsep(&item, "=")), *value = item ? unquote(item) : NULL;
        if (!option_aliases_translate(&aliases, &key, &value, err))
            return false;
        if (!key)
            continue;
        const struct spec *spec = specs;
        while (spec < specs + OPTION_COUNT && !ascii_same(key, spec->name))
            spec++;
        if (spec == specs + OPTION_COUNT)
            return refuse_key(key, value, previous, err);
        if (!apply(options, spec, value, rest, err))
            return false;
        previous = spec;
    }
    option_aliases_finish(&aliases, options, is_change);
    return true;
}

void options_init(struct options *options) {
    struct error unused;
    memset(options, 0, sizeof *options);
    for (const struct spec *spec = specs; spec < specs + OPTION_COUNT; spec++)
        spec->kind->parse(spec, spec->preset, (char *)options + spec->offset, &unused);
}

/* Text from an editor or a web page can have a byte order mark and non-breaking spaces. */
static void make_spaces_plain(char *text) {
    static const char *const spaces[] = {u8"\uFEFF", u8"\u00A0", u8"\u202F"};
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++) {
        size_t length = strlen(spaces[i]);
        for (char *at = text; (at = strstr(at, spaces[i]));) {
            *at = ' ';
            memmove(at + 1, at + length, strlen(at + length) + 1);
        }
    }
}

static bool apply_text(struct options *options, const char *text, bool is_change,
                       struct error *err) {
    char *copy = strdup(text ? text : "");
    if (!copy)
        return error_set(err, "%.200s: out of memory; free some and try again", text ? text : "");
    make_spaces_plain(copy);
    bool applied = apply_all(options, unquote(copy), is_change, err);
    free(copy);
    return applied;
}

static void apply_interval_default(struct options *options) {
    if (!(options->given & OPTION_BIT(java)))
        options->java = options->interval;
    if (!(options->given & OPTION_BIT(native)))
        options->native = options->interval;
}

static void imply_file(struct options *options) {
    const struct spec *file = &specs[OPTION_file];
    struct error unused;
    bool has_ring = options_is_on(options->ring);
    if (!(options->given & OPTION_BIT(file)))
        file->kind->parse(file, has_ring ? file->zero : file->preset, options->file, &unused);
}

bool options_parse(struct options *options, const char *text, struct error *err) {
    struct options next = *options;
    if (!apply_text(&next, text, false, err))
        return false;
    apply_interval_default(&next);
    imply_file(&next);
    *options = next;
    return true;
}

/* Applies `text`, and sets *given to the set of options that it names. */
static bool override(struct options *options, const char *text, bool is_change, uint64_t *given,
                     struct error *err) {
    uint64_t given_before = options->given;
    options->given = 0;
    bool applied = apply_text(options, text, is_change, err);
    if (options->given & OPTION_BIT(interval))
        apply_interval_default(options);
    *given = options->given;
    options->optional &= ~*given;
    options->given |= given_before;
    return applied;
}

bool options_override(struct options *options, const char *text, struct error *err) {
    struct options next = *options;
    uint64_t given;
    if (!override(&next, text, false, &given, err))
        return false;
    imply_file(&next);
    *options = next;
    return true;
}

static bool check_live(const struct options *options, struct error *err) {
    return !options->live || options->alloc ||
           error_set(err,
                     "live: it follows the objects that alloc samples; add that, as in alloc=512k");
}

bool options_change(struct options *options, const char *text, struct error *err) {
    struct options next = *options;
    uint64_t given;
    if (!override(&next, text, true, &given, err))
        return false;
    uint64_t fixed = given & ~changeable;
    if (fixed) {
        error_set(err, "%s: cannot change during a recording, unlike",
                  specs[__builtin_ctzll(fixed)].name);
        for (uint64_t rest = changeable; rest; rest &= rest - 1)
            error_set(err, "%s%s %s", err->text,
                      rest == changeable  ? ""
                      : rest & (rest - 1) ? ","
                                          : " and",
                      specs[__builtin_ctzll(rest)].name);
        return error_set(err, "%s; stop and start again", err->text);
    }
    if (!given)
        return error_set(err, "no option to change; name one, as in java=1ms");
    if (!(given & OPTION_BIT(live)) && !next.alloc)
        next.live = false;
    if (!check_live(&next, err))
        return false;
    *options = next;
    return true;
}

bool options_check(const struct options *options, struct error *err) {
    bool rotates = options_is_on(options->rotate);
    if (options->keep && !rotates)
        return error_set(err, "keep=%d: there is only one file; add rotate, as in rotate=1h",
                         (int)options->keep);
    if (rotates && !options->file[0])
        return error_set(err,
                         "rotate: there is no file to rotate; name one, as in file=app-%%n.jfr");
    if (options->duration && options_is_on(options->ring) && !options->file[0] &&
        !options->stream[0])
        return error_set(err, "duration: the ring is dropped when the recording ends, so nothing "
                              "would be left; add file=app.jfr, or leave duration out");
    return check_live(options, err);
}

bool options_has(const struct options *options, const char *name) {
    for (const struct spec *spec = specs; spec < specs + OPTION_COUNT; spec++)
        if (strcmp(spec->name, name) == 0)
            return options->given >> (spec - specs) & 1;
    return false;
}

void options_list(const struct options *options,
                  void (*take)(void *context, const char *name, const char *value), void *context) {
    for (const struct spec *spec = specs; spec < specs + OPTION_COUNT; spec++) {
        struct units_text scratch;
        const char *value = spec->kind->show(spec, (const char *)options + spec->offset, &scratch);
        take(context, spec->name, value ? value : spec->zero);
    }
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
    for (const struct spec *spec = specs; spec < specs + OPTION_COUNT; spec++) {
        if (markdown)
            fprintf(out, "| `%s` | `%s` | %s | %s |\n", spec->name, spec->preset, spec->values,
                    spec->description);
        else
            fprintf(out, "  %-11s %s\n  %-11s (%s; default %s)\n", spec->name, spec->description,
                    "", spec->values, spec->preset);
    }
}
