/* Parts of sentences that several rules use. */
#pragma once
#include "cli/analysis/findings/rule.h"
#include "cli/base/humanize.h"

/* Adds to the finding's text. */
__attribute__((format(printf, 2, 3))) void finding_say(struct finding *finding, const char *format,
                                                       ...);

/* A number of threads or CPUs: "0.25", "7.9" or "120". */
struct human_text phrase_average(const struct context *context, uint64_t nanos);

/* "38%". */
struct human_text phrase_share(uint64_t part, uint64_t whole);

/* Whether every thread of the evidence's pool was busy nearly all the time. */
bool is_saturated(const struct context *context, const struct evidence *evidence);

/* Adds a sentence if so. */
void finding_say_saturation(const struct context *context, const struct evidence *evidence,
                            struct finding *finding);

/* What a share is of: `whole`, unless filters have left out part of that. */
const char *phrase_whole(const struct context *context, const char *whole);
