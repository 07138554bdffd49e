/* Character classes that ignore the locale, which the JVM sets from the environment: in a Turkish
 * one, strcasecmp tells `I` from `i`. */
#pragma once
#include <stdbool.h>
#include <string.h>

#define ASCII_SPACES " \t\r\n"
#define ASCII_DIGITS "0123456789"

static inline bool ascii_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool ascii_is_space(char c) { return c && strchr(ASCII_SPACES, c); }
static inline int ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

/* What follows `prefix`, in any letter case, at the start of `text`; NULL if it is not there. */
static inline const char *ascii_after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (ascii_lower(*text) != ascii_lower(*prefix))
            return NULL;
    return text;
}

/* Whether the two are the same but for letter case. */
static inline bool ascii_same(const char *text, const char *word) {
    const char *rest = ascii_after(text, word);
    return rest && !*rest;
}
