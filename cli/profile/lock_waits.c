#include "cli/profile/lock_waits.h"

#include "common/hash.h"

enum { UNMOUNTED_ENTRIES = 1 << 16 };

/* A later part whose first one is outside the profile counts in its place. Not so if it is
 * throttled: its first part was then probably left out, and others were given that part's count. */
void lock_waits_count_once(struct profile *profile, struct sample *sample, uint32_t jvm,
                           uint64_t unmounted, uint64_t start, uint64_t waited_before) {
    if (profile_failed(profile))
        return;
    uint64_t thread = hash_word(jvm, profile_threads(profile, NULL)[sample->key.thread].id);
    /* There can be millions of virtual threads, so they share some entries. */
    thread = unmounted ? hash_word(thread, unmounted % UNMOUNTED_ENTRIES) : thread;
    uint64_t wait = hash_word(0, start - waited_before) | 1;
    sample->is_continued =
        waited_before && (profile->follows_another || sample->amount.counted > 1 ||
                          map_get(&profile->latest_waits, thread) == wait);
    if (sample->is_continued)
        sample->amount.counted = 0;
    profile->rows.rows.failed |= !map_put(&profile->latest_waits, thread, wait);
}
