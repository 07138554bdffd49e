#include "cli/base/progress.h"

#include "cli/base/clock.h"
#include <stdio.h>
#include <unistd.h>

enum { STEPS_PER_CLOCK_READ = 256, WIDTH = 24 };

static struct {
    bool is_on, is_shown;
    int64_t due;
    const char *verb;
    size_t part, part_count;
    unsigned steps;
} state;

void progress_start(void) {
    state.is_on = isatty(STDERR_FILENO);
    state.due = clock_now() + SECOND / 2;
}

void progress_end(void) {
    if (state.is_shown)
        fprintf(stderr, "\r%*s\r", WIDTH, "");
    state.is_on = state.is_shown = false;
}

void progress_begin(const char *verb, size_t part, size_t part_count) {
    state.verb = verb;
    state.part = part;
    state.part_count = part_count;
}

void progress_step(uint64_t done, uint64_t total) {
    if (!state.is_on || ++state.steps % STEPS_PER_CLOCK_READ || clock_now() < state.due)
        return;
    double share = done < total ? (double)done / (double)total : 1;
    fprintf(stderr, "\rsampler: %s %3.0f%%", state.verb,
            100 * ((double)state.part + share) / (double)state.part_count);
    state.is_shown = true;
    state.due = clock_now() + SECOND / 10;
}
