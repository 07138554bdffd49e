#include "cli/client/top/system.h"

#include "cli/analysis/cpu_load_text.h"
#include "cli/analysis/io_ranking.h"
#include "cli/analysis/pinning.h"
#include "cli/base/fit.h"
#include "cli/base/humanize.h"
#include "cli/profile/locks.h"
#include <stdlib.h>

enum { NAME_WIDTH = 16 };

struct top_line top_system_deadlock(const struct top_table *table) {
    size_t count;
    const struct deadlocked_thread *threads = locks_deadlocked(&table->profile, &count);
    if (!count)
        return (struct top_line){""};
    return top_line_of("Deadlock: %s threads, such as \"%s\"; sampler record shows the cycle",
                       humanize_count(count).text,
                       fit_text(profile_name(&table->profile, threads->name), NAME_WIDTH).text);
}

struct top_line top_system_cpu(const struct top_table *table) {
    struct cpu_load load = cpu_load_of(&table->profile, 0);
    if (load.throttled_time && cpu_load_has_unseen_quota(&load))
        return top_line_of("Throttled by a quota outside the container, %s",
                           cpu_load_text_throttling(&load).text);
    if (load.throttled_time)
        return top_line_of("Throttled in %s of the periods, by a quota of %s",
                           humanize_share(load.in_throttled_periods, load.nanos).text,
                           cpu_load_text_cpus(cpu_quota_cpus(load.quota)).text);
    if (cpu_load_is_machine_busy(&load))
        return top_line_of("Busy machine: %s", cpu_load_text_shares(&load.all).text);
    return (struct top_line){""};
}

struct top_line top_system_pinning(const struct top_table *table) {
    size_t count;
    struct pin *pins = pinning_rank(&table->with_lines, NULL, &count);
    uint64_t total = 0;
    for (size_t i = 0; pins && i < count; i++)
        total = saturating_add(total, pins[i].nanos);
    struct top_line line = {""};
    if (total && total >= table->span / 100)
        line =
            top_line_of("Pinned: %.2f carriers, %s %s %s", (double)total / (double)table->span,
                        humanize_share(pins->nanos, total).text, pin_reasons[pins->reason].phrase,
                        label_of_line(&table->with_lines, pins->method, pins->line).text);
    free(pins);
    return line;
}

struct top_line top_system_call_heading(void) {
    return top_line_of("%17s  %s", "time", IO_RANKING_HEADING);
}

struct top_line top_system_call(const struct top_table *table, size_t row, size_t columns) {
    const struct ranked *call = &table->calls.rows[row];
    struct top_line start = top_line_of("%9s %7s  ", humanize_time(call->weight).text,
                                        humanize_share(call->weight, table->calls.total).text);
    return top_line_of(
        "%s%s", start.text,
        io_ranking_fit(&table->with_lines, call->number, top_line_room(start, columns)).text);
}
