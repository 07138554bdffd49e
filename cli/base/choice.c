#include "cli/base/choice.h"

#include "common/typo.h"
#include <string.h>
#include <strings.h>

struct choice choice_at(const struct choices *choices, int index) {
    struct choice row;
    memcpy(&row, (const char *)choices->rows + (size_t)index * choices->row_size, sizeof row);
    return row;
}

int choice_find(const struct choices *choices, const char *context, const char *typed,
                struct error *err) {
    struct typo typo = {.typed = typed};
    char all[256] = "";
    struct choice row;
    for (int i = 0; (row = choice_at(choices, i)).name; i++) {
        if (strcasecmp(row.name, typed) == 0)
            return i;
        typo_consider(&typo, row.name);
        size_t used = strlen(all);
        const char *joint = i == 0 ? "" : choice_at(choices, i + 1).name ? ", " : " or ";
        snprintf(all + used, sizeof all - used, "%s%s", joint, row.name);
    }
    if (typo.nearest)
        error_set(err, "%s%s: no such %s; did you mean %s?", context, typed, choices->noun,
                  typo.nearest);
    else
        error_set(err, "%s%s: no such %s; use %s", context, typed, choices->noun, all);
    return -1;
}

void choice_print(FILE *out, const struct choices *choices, int indent, int name_width) {
    struct choice row;
    for (int i = 0; (row = choice_at(choices, i)).name; i++)
        fprintf(out, "%*s%-*s %s\n", indent, "", name_width, row.name, row.help);
}
