#include "cli/profile/locks.h"

#include "cli/profile/java_name.h"
#include "common/hash.h"
#include <inttypes.h>
#include <string.h>

enum { MOST_DEADLOCKED = 10000 };

uint32_t locks_add_name(struct profile *profile, uint32_t jvm, uint32_t class, uint64_t id) {
    if (!class || profile_failed(profile))
        return 0;
    id = profile->detail.stable_names ? 0 : id;
    uint64_t key = hash_word(hash_word(jvm, class), id), known = map_get(&profile->lock_names, key);
    if (known)
        return (uint32_t)known;
    if (id && profile->lock_names.count >= LOCKS_LIMIT) {
        id = 0;
        key = hash_word(hash_word(jvm, class), id);
        if ((known = map_get(&profile->lock_names, key)) != 0)
            return (uint32_t)known;
    }
    char suffix[64] = "";
    if (id)
        snprintf(suffix, sizeof suffix, " #%" PRIu64, id);
    if (id && jvm) /* Each JVM numbers its own. */
        snprintf(suffix, sizeof suffix, " #%" PRIu64 " in JVM %" PRIu32, id, jvm + 1);
    buffer_append_text(&profile->scratch, profile_frame_name(profile, class - 1, NULL));
    buffer_append_text(&profile->scratch, suffix);
    uint32_t name = profile_add_name(profile, profile_take_scratch(profile));
    profile->rows.rows.failed |= name && !map_put(&profile->lock_names, key, name);
    return name;
}

const char *locks_short_name(const struct profile *profile, uint32_t lock) {
    const char *name = profile_name(profile, lock);
    return java_name_last_parts(name, strchr(name, '\0'), 1);
}

void locks_add_deadlocked(struct profile *profile, const struct deadlocked_thread *thread) {
    if (profile->deadlocked.keys.count < MOST_DEADLOCKED)
        keyed_add(&profile->deadlocked, &thread->key, sizeof thread->key, thread, sizeof *thread);
}
