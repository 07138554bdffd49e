#include "cli/base/choice.h"

#include "common/typo.h"
#include <string.h>
#include <strings.h>

struct choice choice_at(const struct choices *choices, int index) {
    struct choice row;
    memcpy(&row, (const char *)choices->rows + (size_t)index * choices->row_size, sizeof row);
    return row;
}

struct choice_list choice_list(const struct choices *choices) {
    struct choice_list all = {""};
    struct choice row;
    for (int i = 0; (row = choice_at(choices, i)).name; i++) {
        size_t used = strlen(all.text);
        const char *joint = i == 0 ? "" : choice_at(choices, i + 1).name ? ", " : " or ";
        snprintf(all.text + used, sizeof all.text - used, "%s%s", joint, row.name);
    }
    return all;
}

int choice_find(const struct choices *choices, const char *context, const char *typed,
                struct error *err) {
    struct typo typo = {.typed = typed};
    struct choice row;
    for (int i = 0; (row = choice_at(choices, i)).name; i++) {
        if (strcasecmp(row.name, typed) == 0)
            return i;
        typo_consider(&typo, row.name);
    }
    if (typo.nearest)
        error_set(err, "%s%s: no such %s; did you mean %s?", context, typed, choices->noun,
                  typo.nearest);
    else
        error_set(err, "%s%s: no such %s; use %s", context, typed, choices->noun,
                  choice_list(choices).text);
    return -1;
}

void choice_print(FILE *out, const struct choices *choices, int indent, int name_width) {
    struct choice row;
    for (int i = 0; (row = choice_at(choices, i)).name; i++)
        fprintf(out, "%*s%-*s %s\n", indent, "", name_width, row.name, row.help);
}
