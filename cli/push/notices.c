#include "cli/push/notices.h"

#include "cli/clock.h"
#include "cli/push/pyroscope.h"
#include "cli/report/figure.h"
#include <string.h>

#define BETWEEN_NOTICES MINUTE

static void warn_if_off(const struct target *target, const struct view *only) {
    static const struct {
        const char *view, *key, *setting;
    } needs[] = {{"wall", "option.wait", "wait=50ms"},
                 {"alloc", "option.alloc", "alloc=512k"},
                 {"lock", "option.lock", "lock=1ms"}};
    for (size_t i = 0; only && i < sizeof needs / sizeof *needs; i++)
        if (strcmp(only->name, needs[i].view) == 0 &&
            strcmp(target_value(target, needs[i].key), "off") == 0)
            fprintf(stderr,
                    "sampler: warning: --view %s: the recording has %s=off; turn that on with "
                    "sampler set %d %s\n",
                    only->name, strchr(needs[i].key, '.') + 1, target->process.pid,
                    needs[i].setting);
}

void notices_begin(struct notices *notices, struct target *target, const struct view *only,
                   int64_t period) {
    *notices = (struct notices){.target = target};
    target_warn(target);
    warn_if_off(target, only);
    if (period >= (int64_t)PYROSCOPE_OLDEST)
        fprintf(stderr,
                "sampler: warning: --every %s: by default Pyroscope refuses a profile that began "
                "over an hour ago; use a shorter time\n",
                units_format_duration(period).text);
}

void notices_count(struct notices *notices, const struct profile *profile) {
    notices->missed = add_capped(notices->missed, profile_dropped(profile));
}

void notices_tell(struct notices *notices, bool answers, bool is_last) {
    int64_t time = clock_now();
    if (notices->missed && (is_last || time >= notices->tell_at)) {
        fprintf(stderr,
                "sampler: warning: the profiles lack %s samples that the agent dropped; give push "
                "more CPU, or the agent longer intervals or more memory\n",
                figure_count(notices->missed).text);
        notices->missed = 0;
        notices->tell_at = time + BETWEEN_NOTICES;
    }
    if (answers && (is_last || time >= notices->ask_at)) {
        notices->ask_at = time + BETWEEN_NOTICES;
        if (target_glance(notices->target))
            target_warn(notices->target);
    }
}
