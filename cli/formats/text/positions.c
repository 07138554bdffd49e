#include "cli/formats/text/positions.h"

#include "cli/formats/text/printer.h"
#include <stdlib.h>

/* Returns a flag for each frame, which the caller frees; or NULL if no frame is such a marker. */
static bool *find_markers(const struct profile *profile) {
    size_t count;
    const struct frame *frames = profile_frames(profile, &count);
    bool *is_marker = NULL;
    for (size_t i = 0; i < count; i++)
        if (profile_marks_inlining(profile, frames[i].method) &&
            (is_marker || (is_marker = calloc(count, sizeof *is_marker))))
            is_marker[i] = true;
    return is_marker;
}

static uint64_t marked_weight(const struct profile *profile) {
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    bool *is_marker = find_markers(profile);
    uint64_t sum = 0;
    for (size_t i = 0; is_marker && i < count; i++) {
        struct stack_walk walk = profile_walk(profile, rows[i].key.stack);
        bool is_marked = false;
        if (!(1U << rows[i].key.activity & ON_CPU))
            continue;
        for (uint32_t frame; !is_marked && stack_pop(&walk, &frame);)
            is_marked = is_marker[frame];
        sum = saturating_add(sum, is_marked ? rows[i].amount.weight : 0);
    }
    free(is_marker);
    return sum;
}

void positions_write_note(FILE *out, const struct profile *profile, bool is_row) {
    uint64_t marked = profile_failed(profile) ? 0 : marked_weight(profile);
    uint64_t running = 0;
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        if (1U << activity & ON_CPU)
            running = saturating_add(running, profile->parts[SIDE_AFTER][activity].weight);
    if (marked > running / 100)
        printer_row(
            out, is_row ? "Inlining" : NULL,
            "%s of the CPU time is in code that was compiled without positions, as before an "
            "attach. It is shown as [METHOD" OR_INLINED_SUFFIX
            ": that method, or what is inlined in it. To avoid that, start the JVM with "
            "the agent, or with "
            "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints",
            humanize_share(marked, running).text);
}
