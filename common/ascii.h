/* Character classes and comparisons that ignore the locale. The JVM sets the locale from the
 * environment, and in a Turkish one strcasecmp treats `I` and `i` as different letters. */
#pragma once
#include <stdbool.h>
#include <string.h>

#define ASCII_SPACES " \t\r\n"
#define ASCII_DIGITS "0123456789"

static inline bool ascii_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool ascii_is_space(char c) { return c && strchr(ASCII_SPACES, c); }
static inline int ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

/* If `text` starts with `prefix`, in any letter case, returns the rest of `text`; otherwise
 * NULL. */
static inline const char *ascii_after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (ascii_lower(*text) != ascii_lower(*prefix))
            return NULL;
    return text;
}

/* Whether the two strings are equal, ignoring letter case. */
static inline bool ascii_same(const char *text, const char *word) {
    const char *rest = ascii_after(text, word);
    return rest && !*rest;
}
