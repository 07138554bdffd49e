#include "cli/formats/text/scopes.h"

#include "cli/base/timestamp.h"
#include "cli/profile/ranking.h"
#include "cli/profile/timeline_events.h"
#include <stdlib.h>

bool scopes_write(const struct printer *printer) {
    const struct profile *profile = printer->profile;
    const struct slow_scope *scopes = (const struct slow_scope *)profile->scopes.data;
    size_t count = timeline_scope_count(profile);
    struct ranked *ranking = ranking_new(count);
    if (!ranking)
        return false;
    for (size_t i = 0; i < count; i++)
        ranking[i].weight = scopes[i].time.to - scopes[i].time.from;
    count = ranking_sort(ranking, count);
    if (count)
        printer_heading(printer, "Slow scopes");
    for (size_t i = 0; i < printer_shown(printer, count); i++) {
        const struct slow_scope *scope = &scopes[ranking[i].number];
        fprintf(printer->out, "  %9s  %s  %s on %s", humanize_time(ranking[i].weight).text,
                timestamp_format(scope->time.from, true).text,
                profile_tag_name(profile, scope->tag),
                profile_name(profile, profile_threads(profile, NULL)[scope->thread].name));
        if (scope->count > 1)
            fprintf(printer->out, ", one of about %s", humanize_count(scope->count).text);
        fprintf(printer->out, scope->ids ? ", trace %.32s\n" : "%s\n",
                profile_name(profile, scope->ids));
    }
    printer_rest(printer, count, "scope");
    free(ranking);
    return true;
}
