#include "cli/choice.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

static struct choice row_at(const struct choices *choices, int index) {
    struct choice row;
    memcpy(&row, (const char *)choices->rows + (size_t)index * choices->row_size, sizeof row);
    return row;
}

/* The fewest letters to add, drop, change or swap that turn one word into the other. */
static size_t slips_between(const char *typed, const char *name) {
    enum { LONGEST = 32 };
    size_t rows = strnlen(typed, LONGEST), columns = strnlen(name, LONGEST);
    size_t slips[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = slips[i - 1][j - 1] + (tolower((unsigned char)typed[i - 1]) != name[j - 1]);
                best = MIN(best, MIN(slips[i - 1][j], slips[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                best = MIN(best, slips[i - 2][j - 2] + 1);
            slips[i][j] = best;
        }
    }
    return slips[rows][columns];
}

int choice_find(const struct choices *choices, const char *context, const char *typed,
                struct error *err) {
    const char *nearest = NULL;
    /* This many slips make another word. */
    size_t least = strlen(typed) > 6 ? 3 : strlen(typed) > 2 ? 2 : 1;
    char all[256] = "";
    struct choice row;
    for (int i = 0; (row = row_at(choices, i)).name; i++) {
        if (strcasecmp(row.name, typed) == 0)
            return i;
        size_t distance = slips_between(typed, row.name), used = strlen(all);
        if (distance < least) {
            least = distance;
            nearest = row.name;
        }
        const char *joint = i == 0 ? "" : row_at(choices, i + 1).name ? ", " : " or ";
        snprintf(all + used, sizeof all - used, "%s%s", joint, row.name);
    }
    if (nearest)
        error_set(err, "%s%s: no such %s; did you mean %s?", context, typed, choices->noun,
                  nearest);
    else
        error_set(err, "%s%s: no such %s; use %s", context, typed, choices->noun, all);
    return -1;
}

void choice_print(FILE *out, const struct choices *choices, int indent, int name_width) {
    struct choice row;
    for (int i = 0; (row = row_at(choices, i)).name; i++)
        fprintf(out, "%*s%-*s %s\n", indent, "", name_width, row.name, row.help);
}
