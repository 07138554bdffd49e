#include "cli/push/series.h"

#include "cli/base/intern.h"
#include "cli/base/name.h"
#include "cli/push/pyroscope.h"
#include "common/ascii.h"
#include <stdio.h>
#include <stdlib.h>

#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_." ASCII_DIGITS

static char *trim(char *text) {
    text += strspn(text, ASCII_SPACES);
    for (char *end = strchr(text, '\0'); end > text && ascii_is_space(end[-1]);)
        *--end = '\0';
    return text;
}

static const char *check_key(const char *key) {
    if (!*key || ascii_is_digit(*key) || key[strspn(key, KEY_LETTERS)])
        return "is no name for a label; use letters, digits, _ and . and start with a letter";
    if (strlen(key) > PYROSCOPE_LABEL_NAME_BYTES)
        return "is too long a name for Pyroscope; use at most 1024 bytes";
    if (strcmp(key, "service_name") == 0)
        return "is the application's name; give that with --name";
    if (strncmp(key, "__", 2) == 0 || strcmp(key, "pyroscope_spy") == 0 ||
        strcmp(key, "tag") == 0 || strcmp(key, "span_id") == 0)
        return "is a name that sampler or Pyroscope sets itself; use another";
    return NULL;
}

static const char *check_value(const char *value) {
    char clean[PYROSCOPE_LABEL_VALUE_BYTES + 1];
    if (!*value)
        return "has an empty value; give one, or leave the label out";
    if (snprintf(clean, sizeof clean, "%s", value) > PYROSCOPE_LABEL_VALUE_BYTES)
        return "has too long a value for Pyroscope; use at most 2048 bytes";
    if (strchr(value, '}'))
        return "has a } in its value, which Pyroscope would end it at; leave that out";
    name_clean(clean);
    return strcmp(clean, value) != 0 ? "has a value that is not printable UTF-8; retype it" : NULL;
}

static bool add_label(struct buffer *out, struct intern *keys, char *pair, const char *typed,
                      struct error *err) {
    char *value = strchr(pair, '=');
    if (!value)
        return error_set(err, "--label %.200s: %s; use KEY=VALUE, as in env=prod", typed,
                         strchr(typed, ',') ? "a comma starts the next label, and that lacks its ="
                                            : "has no =");
    *value = '\0';
    value = trim(value + 1);
    const char *key = trim(pair), *fault = check_key(key);
    if (!fault)
        fault =
            intern_has(keys, key, strlen(key)) ? "is given twice; keep one" : check_value(value);
    if (fault)
        return error_set(err, "--label %.100s=%.100s: %s%.100s %s", key, value,
                         *key ? "" : "an empty text", key, fault);
    if (keys->count == PYROSCOPE_USER_LABELS)
        return error_set(err, "--label %.200s: is over the limit of %d labels; use fewer", typed,
                         PYROSCOPE_USER_LABELS);
    buffer_append_text(out, keys->count ? "," : "");
    buffer_append_text(out, key);
    buffer_append_text(out, "=");
    buffer_append_text(out, value);
    intern_add(keys, key, strlen(key));
    return true;
}

static bool add_labels(struct buffer *out, struct intern *keys, const char *typed,
                       struct error *err) {
    char *copy = strdup(typed);
    bool done = copy || error_set(err, "out of memory");
    for (char *rest = copy; done && rest;) {
        char *pair = trim(strsep(&rest, ","));
        done = !*pair || add_label(out, keys, pair, typed, err);
    }
    free(copy);
    return done;
}

bool series_format(struct buffer *out, const struct push_settings *settings, struct error *err) {
    const char *name = settings->name;
    if (!name)
        return error_set(err, "push: needs the application's name; add --name APP");
    if (name[strspn(name, KEY_LETTERS "-/")] || strlen(name) > PYROSCOPE_LABEL_VALUE_BYTES)
        return error_set(err,
                         "--name %.200s: Pyroscope takes only letters, digits and _ . - / and at "
                         "most %d of them; give labels with --label",
                         name, PYROSCOPE_LABEL_VALUE_BYTES);
    struct intern keys = {0};
    bool done = true;
    buffer_append_text(out, name);
    buffer_append_text(out, "{");
    for (size_t i = 0; done && i < settings->label_count; i++)
        done = add_labels(out, &keys, settings->labels[i], err);
    buffer_append(out, "}", 2);
    intern_free(&keys);
    return done && (!out->failed || error_set(err, "out of memory"));
}
