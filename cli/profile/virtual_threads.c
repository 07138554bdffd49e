#include "cli/profile/virtual_threads.h"

#include "cli/base/name.h"
#include <string.h>

#define DIGITS "0123456789"

static bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

/* The length of the number at `at`: a whole word in hexadecimal, as in a UUID, or else digits. */
static size_t number_size(const char *at, bool starts_word) {
    size_t hex = starts_word ? strspn(at, DIGITS "abcdefABCDEF") : 0;
    return hex && !is_letter(at[hex]) && strcspn(at, DIGITS) < hex ? hex : strspn(at, DIGITS);
}

static void format_pattern(struct buffer *out, const char *name) {
    for (const char *at = name; *at;) {
        size_t size = number_size(at, at == name || !is_letter(at[-1]));
        buffer_append(out, size ? "*" : at, 1);
        at += size ? size : 1;
    }
}

uint32_t virtual_threads_find_group(struct profile *profile, uint32_t jvm, char *name,
                                    uint64_t id) {
    static const char others[] = "(other names)";
    struct keyed_table *table = &profile->virtual_groups;
    struct buffer *pattern = &profile->scratch;
    name_clean(name);
    format_pattern(pattern, *name ? name : VIRTUAL_UNNAMED);
    const char *key = (const char *)pattern->data;
    size_t size = pattern->size;
    pattern->size = 0;

    uint32_t before = table->keys.count;
    if (before >= VIRTUAL_GROUP_LIMIT && !intern_has(&table->keys, key, size)) {
        key = others;
        size = strlen(others);
    }
    uint32_t number =
        keyed_add(table, key, size, &(struct virtual_group){0}, sizeof(struct virtual_group));
    if (keyed_failed(table))
        return 0;
    struct virtual_group *group = (struct virtual_group *)table->rows.data + number;
    if (number == before) {
        group->pattern = intern_add(&profile->names, key, size);
        group->first = (struct thread){jvm, profile_add_name(profile, name), id};
    }
    group->has_several |= group->first.jvm != jvm || group->first.id != id;
    return number;
}

void virtual_threads_add_sample(struct profile *profile, uint32_t group, struct amount amount) {
    if (!keyed_failed(&profile->virtual_groups))
        amount_add(&((struct virtual_group *)profile->virtual_groups.rows.data)[group].amount,
                   amount);
}

const struct virtual_group *virtual_threads_groups(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->virtual_groups, count);
}
