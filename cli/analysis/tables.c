#include "cli/analysis/tables.h"

#include <stdlib.h>
#include <string.h>

static struct ranking sum(const struct ranking_request *request, size_t count, bool by_pool) {
    const struct analysis *analysis = request->analysis;
    struct ranking ranking = {.rows = ranking_new(count)};
    size_t row_count;
    const struct row *rows = profile_rows(analysis->profile, &row_count);
    for (size_t i = 0; ranking.rows && i < row_count; i++) {
        if (!(1U << rows[i].key.activity & request->activities) ||
            (analysis_is_idle(analysis, i) && !request->keeps_idle))
            continue;
        uint64_t weight = folded_weigh(request->measure, rows[i].amount);
        struct ranked *entry = &ranking.rows[by_pool ? analysis->pool_of_thread[rows[i].key.thread]
                                                     : analysis->rows[i].site];
        ranking_add(entry, weight);
        entry->total = entry->weight;
        if (profile_is_uneven(analysis->profile, rows[i].key.stack))
            entry->uneven = saturating_add(entry->uneven, weight);
        ranking.total = saturating_add(ranking.total, weight);
    }
    ranking.count = ranking.rows ? ranking_sort(ranking.rows, count) : 0;
    return ranking;
}

struct ranking site_ranking_build(const struct ranking_request *request) {
    return sum(request, request->analysis->sites.keys.count, false);
}

struct ranking pool_ranking_build(const struct ranking_request *request) {
    size_t count;
    const struct pool *pools = analysis_pools(request->analysis, &count);
    struct ranking ranking = sum(request, count, true);
    if (!ranking.rows)
        return ranking;
    struct ranked *others = ranking.rows + ranking.count;
    for (size_t i = 0; i < count - ranking.count; i++) {
        const struct pool *pool = &pools[others[i].number];
        others[i].total = pool->busy > pool->capacity / 100 ? pool->busy : 0;
    }
    ranking.count += ranking_sort_by_total(others, count - ranking.count);
    return ranking;
}

struct fitted site_fit(const struct analysis *analysis, uint32_t site, size_t width) {
    enum { LEAST_ACTION = 22 };
    struct label label = label_of_site(analysis, site);
    char *arrow = strstr(label.text, SITE_ARROW);
    if (!arrow || strlen(label.text) <= width)
        return fit_text(label.text, width);
    *arrow = '\0';
    const char *action = arrow + strlen(SITE_ARROW);
    size_t room = width - strlen(SITE_ARROW);
    struct fitted method = fit_text(label.text, room - strnlen(action, LEAST_ACTION));
    return fit_text(label_format("%s" SITE_ARROW "%s", method.text,
                                 fit_text(action, room - strlen(method.text)).text)
                        .text,
                    width);
}

struct fitted frame_fit(const struct profile *profile, uint32_t frame, size_t width) {
    const char *name = profile_frame_name(profile, frame, NULL);
    return (profile_frame_kind(profile, frame) == KIND_NATIVE ? fit_text : fit_java_name)(name,
                                                                                          width);
}

struct human_text pool_busy_share(const struct pool *pool) {
    if (!pool->capacity)
        return (struct human_text){"-"};
    return humanize_share(pool->busy < pool->capacity ? pool->busy : pool->capacity,
                          pool->capacity);
}
