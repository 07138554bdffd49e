#include "cli/analysis/analysis.h"

#include "cli/analysis/idle.h"
#include "cli/analysis/pools.h"
#include "cli/analysis/short_threads.h"
#include "cli/analysis/sites.h"
#include "cli/analysis/unmounted_waits.h"
#include "common/hash.h"
#include <stdlib.h>

static bool describe_methods(struct analysis *analysis, const struct globs *application) {
    size_t count;
    profile_methods(analysis->profile, &count);
    analysis->methods = calloc(count + 1, sizeof *analysis->methods);
    for (uint32_t i = 0; analysis->methods && i < count; i++)
        analysis->methods[i] =
            (struct method_facts){(uint8_t)origin_of(analysis->profile, i, application),
                                  role_of(profile_method_name(analysis->profile, i))};
    return analysis->methods != NULL;
}

static bool describe_rows(struct analysis *analysis) {
    size_t count;
    const struct row *rows = profile_rows(analysis->profile, &count);
    struct stack stack = {0};
    bool fits = (analysis->rows = calloc(count + 1, sizeof *analysis->rows)) != NULL;
    for (size_t i = 0; fits && i < count; i++) {
        if (!(fits = stack_load(&stack, analysis, rows[i].key.stack)))
            break;
        struct row_facts facts = sites_describe(analysis, &stack, rows[i].key);
        facts.purpose = (uint8_t)idle_purpose(&stack, rows[i].key, facts);
        facts.wait = sites_is_held_by_jvm(rows[i].key) ? WAIT_JVM : facts.wait;
        analysis->rows[i] = facts;
    }
    stack_free(&stack);
    return fits && !keyed_failed(&analysis->sites);
}

static bool join_renamed(struct analysis *analysis) {
    size_t count;
    const struct thread *threads = profile_threads(analysis->profile, &count);
    struct map latest = {0};
    bool fits = (analysis->latest_thread = calloc(count + 1, sizeof(uint32_t))) != NULL;
    for (size_t i = count; fits && i-- > 0;) {
        uint64_t key = hash_word(hash_word(0, threads[i].jvm), threads[i].id);
        uint64_t known = threads[i].id ? map_get(&latest, key) : 0;
        analysis->latest_thread[i] = (uint32_t)(known ? known - 1 : i);
        fits = known || map_put(&latest, key, i + 1);
    }
    map_free(&latest);
    return fits;
}

bool analysis_build(struct analysis *analysis, const struct profile *profile,
                    const struct globs *application) {
    *analysis = (struct analysis){.profile = profile};
    intern_add(&analysis->texts, "", 0);
    return !profile_failed(profile) && describe_methods(analysis, application) &&
           describe_rows(analysis) && join_renamed(analysis) && short_threads_mark_work(analysis) &&
           unmounted_waits_decide_purpose(analysis) && pools_build(analysis) &&
           !analysis->texts.failed;
}

void analysis_free(struct analysis *analysis) {
    free(analysis->methods);
    free(analysis->rows);
    free(analysis->pool_of_thread);
    free(analysis->latest_thread);
    keyed_free(&analysis->sites);
    keyed_free(&analysis->pools);
    intern_free(&analysis->texts);
}

bool *analysis_mark_idle(const struct analysis *analysis, bool shows_idle, struct amount *idle) {
    size_t count;
    const struct row *rows = profile_rows(analysis->profile, &count);
    bool *is_idle = calloc(count + 1, sizeof *is_idle);
    for (size_t i = 0; is_idle && !shows_idle && i < count; i++)
        if ((is_idle[i] = analysis_is_idle(analysis, i)))
            amount_add(idle, rows[i].amount);
    return is_idle;
}

bool analysis_has_application(const struct analysis *analysis) {
    for (size_t i = 0; i < analysis->profile->methods.keys.count; i++)
        if (analysis->methods[i].origin == ORIGIN_APPLICATION)
            return true;
    return false;
}
