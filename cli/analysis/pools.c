#include "cli/analysis/pools.h"

#include "cli/base/name_pattern.h"
#include "cli/profile/unmounted.h"
#include "common/hash.h"
#include <stdlib.h>
#include <string.h>

struct grouping {
    struct analysis *analysis;
    struct keyed_table siblings; /* For each pattern without its last number: a struct sibling. */
    struct buffer pattern;
};

struct sibling {
    uint32_t first_name;
    bool has_others;
};

static struct sibling *find_siblings(struct grouping *grouping, uint32_t name) {
    buffer_clear(&grouping->pattern);
    name_pattern(&grouping->pattern, profile_name(grouping->analysis->profile, name), LAST_NUMBER);
    uint32_t number = keyed_add(&grouping->siblings, grouping->pattern.data, grouping->pattern.size,
                                &(struct sibling){name, false}, sizeof(struct sibling));
    return keyed_failed(&grouping->siblings) || grouping->pattern.failed
               ? NULL
               : (struct sibling *)grouping->siblings.rows.data + number;
}

/* pool-1-thread-2 and pool-3-thread-2 are of different pools, so only the last number is dropped.
 * If that leaves a thread alone, as a name with a task's or a client's numbers does, all are. */
static bool assign(struct grouping *grouping, uint32_t thread, uint32_t name) {
    struct analysis *analysis = grouping->analysis;
    struct buffer *pattern = &grouping->pattern;
    const struct sibling *siblings = find_siblings(grouping, name);
    if (siblings && !siblings->has_others) {
        buffer_clear(pattern);
        name_pattern(pattern, profile_name(analysis->profile, name), ALL_NUMBERS);
    }
    struct pool pool = {intern_add(&analysis->texts, pattern->data, pattern->size),
                        .first_thread = thread};
    analysis->pool_of_thread[thread] =
        keyed_add(&analysis->pools, &pool.name, sizeof pool.name, &pool, sizeof pool);
    return siblings && !pattern->failed && !keyed_failed(&analysis->pools);
}

static bool group_threads(struct analysis *analysis) {
    size_t count;
    const struct thread *threads = profile_threads(analysis->profile, &count);
    struct grouping grouping = {.analysis = analysis};
    bool fits = (analysis->pool_of_thread = calloc(count + 1, sizeof(uint32_t))) != NULL;
    for (uint32_t i = 0; fits && i < count; i++) {
        struct sibling *siblings = find_siblings(&grouping, threads[i].name);
        if ((fits = siblings != NULL))
            siblings->has_others |= siblings->first_name != threads[i].name;
    }
    for (uint32_t i = 0; fits && i < count; i++)
        fits = assign(&grouping, i, threads[i].name);
    keyed_free(&grouping.siblings);
    buffer_free(&grouping.pattern);
    return fits;
}

/* Only threads that have samples count, so that filters apply. */
static bool sum_time(struct analysis *analysis) {
    const struct profile *profile = analysis->profile;
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    const struct thread *threads = profile_threads(profile, NULL);
    struct map counted = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        struct row_key key = rows[i].key;
        uint32_t number = analysis->pool_of_thread[key.thread];
        struct pool *pool = (struct pool *)analysis->pools.rows.data + number;
        const struct thread *thread = &threads[key.thread];
        uint64_t identity = hash_word(hash_word(hash_word(0, number), thread->jvm),
                                      thread->id ? thread->id : thread->name);
        if (unmounted_is(profile, key.thread)) {
            pool->is_unmounted = true;
            if (1U << key.activity & THREAD_TIME)
                pool->capacity = saturating_add(pool->capacity, rows[i].amount.weight);
            pool->threads = unmounted_count(profile, key.thread, pool->capacity);
        } else if (!map_get(&counted, identity)) {
            fits = map_put(&counted, identity, 1);
            pool->first_thread = pool->threads++ ? pool->first_thread : key.thread;
            pool->capacity =
                saturating_add(pool->capacity, profile_jvm_of(profile, key)->recorded_nanos);
        }
        if (1U << key.activity & views[VIEW_WALL].activities && !analysis_is_idle(analysis, i))
            pool->busy = saturating_add(pool->busy, rows[i].amount.weight);
    }
    map_free(&counted);
    return fits;
}

/* A pool keeps its threads' name if they all have the same. */
static void restore_names(struct analysis *analysis) {
    size_t count;
    const struct thread *threads = profile_threads(analysis->profile, &count);
    struct pool *pools = (struct pool *)analysis->pools.rows.data;
    bool *varies = calloc(analysis->pools.keys.count + 1, sizeof *varies);
    for (size_t i = 0; varies && i < count; i++) {
        uint32_t pool = analysis->pool_of_thread[i];
        varies[pool] |= threads[i].name != threads[pools[pool].first_thread].name;
    }
    for (size_t i = 0; varies && i < analysis->pools.keys.count; i++) {
        const char *name = profile_name(analysis->profile, threads[pools[i].first_thread].name);
        if (!varies[i])
            pools[i].name = intern_add(&analysis->texts, name, strlen(name));
    }
    analysis->texts.failed |= !varies;
    free(varies);
}

bool pools_build(struct analysis *analysis) {
    if (!group_threads(analysis) || !sum_time(analysis))
        return false;
    restore_names(analysis);
    return true;
}
