#include "cli/analysis/findings/targets.h"

#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/base/fit.h"
#include "cli/profile/io_waits.h"

enum { LONGEST_TARGET = 72 };

void finding_say_target(struct context *context, struct finding *finding) {
    const struct profile *profile = context->profile;
    struct map targets = {0};
    uint64_t blocked = 0, nameable = 0;
    for (size_t row = 0; row < context->row_count; row++) {
        if (!context->is_chosen[row] || !row_is_blocked(context, row))
            continue;
        uint64_t weight = context->rows[row].amount.weight;
        uint32_t io = context->rows[row].key.io, target = io_waits_get(profile, io).target;
        blocked = saturating_add(blocked, weight);
        nameable = saturating_add(nameable, io_waits_could_have_target(profile, io) ? weight : 0);
        if (target)
            tally_add(context, &targets, target, weight);
    }
    struct ranked top;
    if (tally_take_top(&targets, &top, 1)) {
        struct fitted name = fit_text(profile_name(profile, top.number), LONGEST_TARGET);
        if (top.weight >= blocked / 20 * 19)
            finding_say(finding, " They waited for %s.", name.text);
        else
            finding_say(finding, " %s of the waiting was for %s.",
                        phrase_share(top.weight, blocked).text, name.text);
    } else if (nameable > blocked / 2 && !io_waits_have_targets(profile)) {
        finding_say(finding, " Record with targets=on to see the peer or file.");
    }
}
