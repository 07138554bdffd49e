/* Makes text fit a width. Widths count bytes, of which UTF-8 has at least one for each column. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

enum { FIT_COLUMNS = 80, FIT_MOST_COLUMNS = 1000 };

/* The width of the terminal that `out` is, or else that in COLUMNS; at least FIT_COLUMNS. */
size_t fit_columns(FILE *out);

/* The width that is left for a name in a line of which `used` columns are taken; never tiny. */
static inline size_t fit_room(size_t columns, size_t used) {
    enum { LEAST = 24 };
    return used < columns && columns - used > LEAST ? columns - used : LEAST;
}

/* Prints the text, which starts at column `indent`, in lines of FIT_COLUMNS, and ends the line. */
void fit_wrap(FILE *out, size_t indent, const char *text);

/* The same for a shell's command, which means the same afterwards. */
void fit_wrap_command(FILE *out, size_t indent, const char *command);

struct fitted {
    char text[FIT_MOST_COLUMNS + 1];
};

/* If the text is too long, puts ".." for its middle. */
struct fitted fit_text(const char *text, size_t width);

/* As fit_text for a Java name, but first cuts its package down to initials, and then drops it. */
struct fitted fit_java_name(const char *name, size_t width);
