#include "cli/formats/text/lock_table.h"

#include "cli/base/fit.h"
#include "cli/profile/locks.h"
#include "cli/profile/ranking.h"
#include <stdlib.h>

/* By name number. The caller frees the result; NULL when out of memory. */
static struct ranked *rank_locks(const struct printer *printer, size_t *count) {
    const struct profile *profile = printer->profile;
    size_t row_count;
    const struct row *rows = profile_rows(profile, &row_count);
    struct ranked *ranking = ranking_new(profile->names.count);
    for (size_t i = 0; ranking && i < row_count; i++)
        if (rows[i].key.lock && 1U << rows[i].key.activity & profile->selection.view->activities)
            ranking_add(&ranking[rows[i].key.lock], folded_weigh(printer->lines, rows[i].amount));
    *count = ranking ? ranking_sort(ranking, profile->names.count) : 0;
    return ranking;
}

bool lock_table_write(const struct printer *printer) {
    size_t count;
    struct ranked *ranking = rank_locks(printer, &count);
    if (!ranking)
        return false;
    if (count)
        printer_heading(printer, "Locks");
    for (size_t i = 0; i < printer_shown(printer, count); i++) {
        int used =
            fprintf(printer->out, "  %9s %7s  ", printer_amount(printer, ranking[i].weight).text,
                    printer_share(printer, ranking[i].weight).text);
        const char *name = locks_short_name(printer->profile, ranking[i].number);
        fprintf(printer->out, "%s\n", fit_text(name, printer_room(printer, used)).text);
    }
    printer_rest(printer, count, "lock");
    free(ranking);
    return true;
}

bool lock_table_put(json_object *report, const struct printer *printer) {
    size_t count;
    struct ranked *ranking = rank_locks(printer, &count);
    if (!ranking)
        return false;
    json_object *locks = json_put_object(report, "locks");
    for (size_t i = 0; i < count; i++)
        json_put_number(locks, profile_name(printer->profile, ranking[i].number),
                        (int64_t)folded_in_unit(printer->lines, ranking[i].weight));
    free(ranking);
    return true;
}
