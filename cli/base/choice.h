/* Picks a row of a table by the name that the user typed. */
#pragma once
#include "common/error.h"
#include <stddef.h>
#include <stdio.h>

/* The first two fields of every row. A row with no name ends the table. */
struct choice {
    const char *name, *help;
};

struct choices {
    const char *noun; /* What messages call a row, such as "view". */
    const void *rows;
    size_t row_size;
};

#define CHOICES(noun, table) \
    { noun, table, sizeof *(table) }

struct choice choice_at(const struct choices *choices, int index);

/* Returns the index of the row with that name, ignoring letter case. Otherwise returns -1, with an
 * error that starts with `context` and `typed`, and suggests the nearest name or lists them all. */
int choice_find(const struct choices *choices, const char *context, const char *typed,
                struct error *err);

struct choice_list {
    char text[512];
};

/* The names of all rows, as in "a, b or c". */
struct choice_list choice_list(const struct choices *choices);

/* Lists the rows for --help. */
void choice_print(FILE *out, const struct choices *choices, int indent, int name_width);
