#include "cli/profile/unread.h"

#include "cli/base/humanize.h"
#include "cli/base/name.h"
#include "cli/base/saturating.h"
#include <stdio.h>
#include <string.h>

enum { MAX_NAME_BYTES = 80 };

struct unread {
    uint64_t count;
    enum unread_kind kind;
};

void unread_add(struct keyed_table *table, const char *type, uint64_t count,
                enum unread_kind kind) {
    char name[MAX_NAME_BYTES + 1];
    snprintf(name, sizeof name, "%s", type);
    name_clean(name);
    uint32_t number =
        keyed_add(table, name, strlen(name), &(struct unread){0}, sizeof(struct unread));
    if (keyed_failed(table))
        return;
    struct unread *row = (struct unread *)table->rows.data + number;
    row->count = saturating_add(row->count, count);
    row->kind = kind > row->kind ? kind : row->kind;
}

static bool precedes(const struct unread *a, const struct unread *b) {
    return a->kind != b->kind     ? a->kind > b->kind
           : a->count != b->count ? a->count > b->count
                                  : a < b;
}

bool unread_list(const struct keyed_table *table, enum unread_kind kind, size_t most,
                 struct error *text) {
    size_t count, left = 0;
    const struct unread *all = keyed_rows(table, &count), *last = NULL;
    count = keyed_failed(table) ? 0 : count;
    for (size_t i = 0; i < count; i++)
        left += all[i].kind >= kind;
    text->text[0] = '\0';
    for (; left && most && strlen(text->text) < sizeof text->text / 2; left--, most--) {
        const struct unread *next = NULL;
        for (const struct unread *row = all; row < all + count; row++)
            if ((!last || precedes(last, row)) && (!next || precedes(row, next)))
                next = row;
        if (!next)
            break;
        error_set(text, "%s%s%s (%s)", text->text, last ? ", " : "",
                  intern_get(&table->keys, (uint32_t)(next - all), NULL),
                  humanize_count(next->count).text);
        last = next;
    }
    if (left)
        error_set(text, "%s and %zu more", text->text, left);
    return last != NULL;
}
