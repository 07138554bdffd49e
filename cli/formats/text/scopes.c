#include "cli/formats/text/scopes.h"

#include "cli/analysis/labels.h"
#include "cli/base/fit.h"
#include "cli/base/timestamp.h"
#include "cli/profile/ranking.h"
#include "cli/profile/timeline_events.h"
#include <stdlib.h>

enum { TEXT_COLUMN = 13, NAME_WIDTH = 200 };

static struct label name_of(const struct profile *profile, const struct slow_scope *scope) {
    struct fitted tag = fit_text(profile_tag_name(profile, scope->tag), NAME_WIDTH);
    if (!scope->method)
        return label_format("%s", tag.text);
    struct fitted method = fit_text(label_of_method(profile, scope->method - 1).text, NAME_WIDTH);
    return scope->tag ? label_format("%s (%s)", method.text, tag.text)
                      : label_format("%s", method.text);
}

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
        uint32_t thread = scope->virtual_name ? scope->virtual_name
                                              : profile_threads(profile, NULL)[scope->thread].name;
        struct label text = label_format(
            "%s  %s on %s", timestamp_format(scope->time.from, true).text,
            name_of(profile, scope).text, fit_text(profile_name(profile, thread), NAME_WIDTH).text);
        if (scope->count > 1)
            text =
                label_format("%s, one of about %s", text.text, humanize_count(scope->count).text);
        if (scope->ids)
            text = label_format("%s, trace %.32s", text.text, profile_name(profile, scope->ids));
        fprintf(printer->out, "  %9s  ", humanize_time(ranking[i].weight).text);
        fit_wrap(printer->out, TEXT_COLUMN, text.text);
    }
    printer_rest(printer, count, "scope");
    free(ranking);
    return true;
}
