#include "cli/profile/virtual_threads.h"

#include "cli/base/name.h"
#include "cli/base/name_pattern.h"
#include "common/hash.h"
#include <string.h>

uint32_t virtual_threads_find_group(struct profile *profile, uint32_t jvm, char *name,
                                    uint64_t id) {
    static const char others[] = "(other names)";
    struct keyed_table *table = &profile->virtual_groups;
    struct buffer *pattern = &profile->scratch;
    name_clean(name);
    name_pattern(pattern, *name ? name : VIRTUAL_UNNAMED, ALL_NUMBERS);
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

uint32_t virtual_threads_list(struct profile *profile, uint32_t group, uint32_t jvm,
                              const char *name, uint64_t id) {
    struct map *listed = &profile->listed_virtual;
    uint64_t key = hash_word(hash_word(0, jvm), id);
    if (profile_failed(profile))
        return 0;
    if (map_get(listed, key) || (listed->count < VIRTUAL_LIST_LIMIT && map_put(listed, key, 1)))
        return profile_add_thread(profile,
                                  (struct thread){jvm, profile_add_name(profile, name), id});
    return profile_add_thread(
        profile, (struct thread){jvm, virtual_threads_groups(profile, NULL)[group].pattern, 0});
}

void virtual_threads_add_sample(struct profile *profile, uint32_t group, struct amount amount) {
    if (!keyed_failed(&profile->virtual_groups))
        amount_add(&((struct virtual_group *)profile->virtual_groups.rows.data)[group].amount,
                   amount);
}

const struct virtual_group *virtual_threads_groups(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->virtual_groups, count);
}
