#include "cli/push/agent_warnings.h"

#include "cli/base/clock.h"
#include "cli/base/humanize.h"
#include "cli/push/pyroscope.h"
#include <string.h>

#define WARNING_INTERVAL MINUTE

static void warn_if_off(const struct target *target, const struct view *only) {
    if (!only || !only->option)
        return;
    char key[64];
    int size = (int)strcspn(only->option, "=,");
    snprintf(key, sizeof key, "option.%.*s", size, only->option);
    if (strcmp(target_value(target, key), "off") == 0)
        fprintf(stderr,
                "sampler: warning: --view %s: the recording has %.*s=off; run push again with the "
                "option %s\n",
                only->name, size, only->option, only->option);
}

void agent_warnings_begin(struct agent_warnings *agent_warnings, struct target *target,
                          const struct view *only, int64_t period) {
    *agent_warnings = (struct agent_warnings){.target = target};
    target_print_warnings(target);
    warn_if_off(target, only);
    if (period >= (int64_t)PYROSCOPE_OLDEST)
        fprintf(stderr,
                "sampler: warning: --every %s: by default Pyroscope refuses a profile that began "
                "over an hour ago; use a shorter time\n",
                units_format_duration(period).text);
}

void agent_warnings_count(struct agent_warnings *agent_warnings, const struct profile *profile) {
    agent_warnings->missed = saturating_add(agent_warnings->missed, profile_dropped(profile));
}

void agent_warnings_print(struct agent_warnings *agent_warnings, bool answers, bool is_last) {
    int64_t time = clock_now();
    if (agent_warnings->missed && (is_last || time >= agent_warnings->print_at)) {
        fprintf(stderr,
                "sampler: warning: the profiles lack %s samples that the agent dropped; give push "
                "more CPU, or the agent longer intervals or more memory\n",
                humanize_count(agent_warnings->missed).text);
        agent_warnings->missed = 0;
        agent_warnings->print_at = time + WARNING_INTERVAL;
    }
    if (answers && (is_last || time >= agent_warnings->ask_at)) {
        agent_warnings->ask_at = time + WARNING_INTERVAL;
        if (target_poll_status(agent_warnings->target))
            target_print_warnings(agent_warnings->target);
    }
}
