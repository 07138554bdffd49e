#include "cli/analysis/io_ranking.h"

#include "cli/base/fit.h"
#include "cli/profile/io_waits.h"
#include <string.h>

struct ranking io_ranking_build(const struct analysis *analysis, unsigned activities,
                                bool shows_idle) {
    size_t count;
    const struct row *rows = profile_rows(analysis->profile, &count);
    struct ranking ranking = {.rows = ranking_new(io_waits_count(analysis->profile))};
    if (!ranking.rows)
        return ranking;
    for (size_t i = 0; i < count; i++) {
        if (!rows[i].key.io || !(activities & 1U << rows[i].key.activity) ||
            (!shows_idle && analysis_is_idle(analysis, i)))
            continue;
        ranking_add(&ranking.rows[rows[i].key.io], rows[i].amount.weight);
        ranking.total = saturating_add(ranking.total, rows[i].amount.weight);
    }
    ranking.count = ranking_sort(ranking.rows, io_waits_count(analysis->profile));
    return ranking;
}

struct label io_ranking_fit(const struct profile *profile, uint32_t io, size_t width) {
    enum { LEAST = 16 };
    struct io_call_text call = io_waits_call_text(profile, io);
    const char *target = io_waits_target(profile, io);
    size_t used = strlen(call.text) + 1;
    return label_format("%s%s%s", call.text, *target ? " " : "",
                        fit_text(target, width > used + LEAST ? width - used : LEAST).text);
}
