#include "cli/report/scopes.h"

#include "cli/profile/beside.h"
#include "cli/profile/moment.h"
#include "cli/report/tally.h"
#include <stdlib.h>

bool scopes_write(const struct page *page) {
    const struct profile *profile = page->profile;
    const struct slow_scope *scopes = (const struct slow_scope *)profile->scopes.data;
    size_t count = beside_scope_count(profile);
    struct tally *tallies = tally_new(count);
    if (!tallies)
        return false;
    for (size_t i = 0; i < count; i++)
        tallies[i].weight = scopes[i].time.to - scopes[i].time.from;
    count = tally_rank(tallies, count);
    if (count)
        page_heading(page, "Slow scopes");
    for (size_t i = 0; i < page_shown(page, count); i++) {
        const struct slow_scope *scope = &scopes[tallies[i].number];
        fprintf(page->out, "  %9s  %s  %s on %s", figure_time(tallies[i].weight).text,
                moment_format(scope->time.from, true).text, profile_tag_name(profile, scope->tag),
                profile_name(profile, profile_threads(profile, NULL)[scope->thread].name));
        if (scope->count > 1)
            fprintf(page->out, ", one of about %s", figure_count(scope->count).text);
        fprintf(page->out, scope->ids ? ", trace %.32s\n" : "%s\n",
                profile_name(profile, scope->ids));
    }
    page_rest(page, count, "scope");
    free(tallies);
    return true;
}
