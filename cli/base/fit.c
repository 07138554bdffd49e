#include "cli/base/fit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { LEAST_WIDTH = 8 };

size_t fit_columns(FILE *out) {
    struct winsize window = {0};
    const char *variable = getenv("COLUMNS");
    long columns = ioctl(fileno(out), TIOCGWINSZ, &window) == 0 ? window.ws_col
                   : variable                                   ? strtol(variable, NULL, 10)
                                                                : 0;
    return columns < FIT_COLUMNS        ? FIT_COLUMNS
           : columns > FIT_MOST_COLUMNS ? FIT_MOST_COLUMNS
                                        : (size_t)columns;
}

/* Moves an offset back to the start of its character. */
static size_t character_start(const char *text, size_t offset) {
    while (offset > 0 && (text[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

void fit_wrap(FILE *out, size_t indent, const char *text) {
    size_t width = FIT_COLUMNS - indent;
    while (strnlen(text, width + 1) > width) {
        const char *space = memrchr(text, ' ', width + 1);
        size_t size = space && space > text ? (size_t)(space - text) : character_start(text, width);
        size = size ? size : width;
        fprintf(out, "%.*s\n%*s", (int)size, text, (int)indent, "");
        text += size + strspn(text + size, " ");
    }
    fprintf(out, "%s\n", text);
}

/* The length of a word of the shell; of a flag, with its value. */
static size_t word_size(const char *word) {
    bool is_quoted = false, takes_value = strncmp(word, "--", 2) == 0;
    const char *at = word;
    for (; *at; at++) {
        if (*at == ' ' && !is_quoted && (!takes_value || at[1] == '-'))
            break;
        takes_value &= *at != ' ';
        is_quoted ^= *at == '\'';
        at += *at == '\\' && !is_quoted && at[1];
    }
    return (size_t)(at - word);
}

/* Within a word, a line can only go on without indentation, and outside quotes. Returns the
 * column. */
static size_t print_long_word(FILE *out, size_t column, const char *word, size_t size) {
    enum { ROOM = 6 }; /* For one character, a quote and a backslash. */
    bool is_quoted = false, is_escaped = false;
    for (const char *at = word; at < word + size; at++, column++) {
        if (column + ROOM >= FIT_COLUMNS && (*at & 0xc0) != 0x80 && !is_escaped) {
            fputs(is_quoted ? "'\\\n'" : "\\\n", out);
            column = is_quoted;
        }
        fputc(*at, out);
        is_quoted ^= *at == '\'' && !is_escaped;
        is_escaped = *at == '\\' && !is_quoted && !is_escaped;
    }
    return column;
}

void fit_wrap_command(FILE *out, size_t indent, const char *command) {
    size_t column = indent;
    for (const char *word = command; *word;) {
        size_t size = word_size(word), end = FIT_COLUMNS - (word[size] ? strlen(" \\") : 0);
        if (word > command && column + 1 + size > end) {
            fprintf(out, " \\\n%*s", (int)indent, "");
            column = indent;
        } else if (word > command) {
            column += (size_t)fprintf(out, " ");
        }
        column = column + size > end ? print_long_word(out, column, word, size)
                                     : column + (size_t)fprintf(out, "%.*s", (int)size, word);
        word += size + (word[size] != '\0');
    }
    fputc('\n', out);
}

struct fitted fit_text(const char *text, size_t width) {
    struct fitted fitted;
    size_t size = strlen(text);
    width = width < LEAST_WIDTH ? LEAST_WIDTH : width > FIT_MOST_COLUMNS ? FIT_MOST_COLUMNS : width;
    size_t head = size <= width ? size : character_start(text, (width - 2) / 2);
    const char *tail = size <= width ? "" : text + size - (width - 2 - head);
    while ((*tail & 0xc0) == 0x80)
        tail++;
    snprintf(fitted.text, sizeof fitted.text, "%.*s%s%s", (int)head, text,
             size <= width ? "" : "..", tail);
    return fitted;
}

/* The length of the package's next part, with its dot; or 0. A class and its method must follow,
 * unless the next part is capitalised, as a class is. */
static size_t package_part_size(const char *name) {
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (!size || name[size] != '.')
        return 0;
    const char *next = name + size + 1;
    return (*next >= 'A' && *next <= 'Z') || next[strcspn(next, ".(")] == '.' ? size + 1 : 0;
}

struct fitted fit_java_name(const char *name, size_t width) {
    if (strlen(name) <= width)
        return fit_text(name, width);
    char brief[5 * FIT_MOST_COLUMNS] = "[";
    size_t bracket = *name == '[', used = 0;
    const char *rest = name + bracket;
    for (size_t size; used < FIT_MOST_COLUMNS && (size = package_part_size(rest)); rest += size)
        used += (size_t)sprintf(brief + bracket + used, "%c.", *rest);
    used = bracket + used + strlen(rest) <= width ? used : 0;
    snprintf(brief + bracket + used, sizeof brief - bracket - used, "%s", rest);
    return fit_text(brief, width);
}
