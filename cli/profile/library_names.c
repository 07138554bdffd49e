#include "cli/profile/library_names.h"

#include "common/ascii.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* File.createTempFile adds up to 20 digits, and a UUID has 32 hex digits. Fewer digits may be a
 * date, and fewer hex digits a hash of the library's build. */
enum { MIN_DIGITS = 9, MIN_HEX_DIGITS = 24 };

#define HEX_DIGITS ASCII_DIGITS "abcdefABCDEF"

/* The length of the UUID that the text starts with, or 0. */
static size_t uuid_length(const char *text) {
    static const char form[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (size_t i = 0; form[i]; i++)
        if (!text[i] || !strchr(form[i] == 'x' ? HEX_DIGITS : "-_", text[i]))
            return 0;
    return strlen(form);
}

static size_t random_length(const char *text) {
    size_t digits = strspn(text, ASCII_DIGITS), hex_digits = strspn(text, HEX_DIGITS);
    if (uuid_length(text))
        return uuid_length(text);
    /* The letters before a number, as in sqlitejdbc123, can be hex digits too. */
    if (hex_digits >= MIN_HEX_DIGITS &&
        strspn(text + hex_digits / 2, ASCII_DIGITS) < hex_digits - hex_digits / 2)
        return hex_digits;
    return digits >= MIN_DIGITS ? digits : 0;
}

/* `out` has room for `file`. */
static void mask_random_parts(const char *file, char *out) {
    while (*file) {
        size_t length = random_length(file);
        *out++ = (char)(length ? '*' : *file);
        file += length ? length : 1;
    }
    *out = '\0';
}

/* Whether the name is no more than lib*.so, which any library might have. */
static bool is_anonymous(const char *masked) {
    masked += strncmp(masked, "lib", 3) == 0 ? 3 : 0;
    masked += strspn(masked, "*-_");
    return !*masked || *masked == '.';
}

void library_names_append(struct library_names *known, struct buffer *out, const char *file,
                          size_t size, const char *build_id) {
    char whole[NAME_MAX + 1], name[sizeof whole + sizeof "#12345678"];
    if (size > NAME_MAX) {
        buffer_append(out, file, size);
        return;
    }
    snprintf(whole, sizeof whole, "%.*s", (int)size, file);
    mask_random_parts(whole, name);
    if (!build_id || !*build_id) {
        buffer_append_text(out, is_anonymous(name) ? whole : name);
        return;
    }
    uint32_t before = known->by_build_id.keys.count;
    uint32_t number =
        keyed_add(&known->by_build_id, build_id, strlen(build_id), &(uint32_t){0}, sizeof number);
    if (keyed_failed(&known->by_build_id)) {
        out->failed = true;
        return;
    }
    uint32_t *name_number = (uint32_t *)known->by_build_id.rows.data + number;
    if (number == before) {
        /* Masking must not make one library of two. */
        if (strcmp(name, whole) != 0 && intern_has(&known->names, name, strlen(name)))
            snprintf(name + strlen(name), sizeof "#12345678", "#%s", build_id);
        *name_number = intern_add(&known->names, name, strlen(name));
    }
    if (known->names.failed)
        out->failed = true;
    else
        buffer_append_text(out, intern_get(&known->names, *name_number, NULL));
}

void library_names_free(struct library_names *known) {
    intern_free(&known->names);
    keyed_free(&known->by_build_id);
}
