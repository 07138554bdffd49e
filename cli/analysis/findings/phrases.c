#include "cli/analysis/findings/phrases.h"

#include "cli/base/name.h"
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

void finding_say(struct finding *finding, const char *format, ...) {
    char *text = finding->text.text;
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, sizeof finding->text.text - used, format, args);
    va_end(args);
    name_clean(text); /* A cut may have split a UTF-8 character. */
}

struct human_text phrase_average(const struct context *context, uint64_t nanos) {
    struct human_text human;
    double average = context_average(context, nanos);
    snprintf(human.text, sizeof human.text, "%.*f", average < 0.995 ? 2 : average < 9.95, average);
    return human;
}

struct human_text phrase_share(uint64_t part, uint64_t whole) {
    struct human_text human;
    snprintf(human.text, sizeof human.text, "%.0f%%",
             part < whole ? 100.0 * (double)part / (double)whole : 100.0);
    return human;
}

bool is_saturated(const struct context *context, const struct evidence *evidence) {
    const struct pool *pool = analysis_pools(context->analysis, NULL) + evidence->pool;
    return pool->threads > 1 && !pool->is_unmounted && evidence->facts.flags & ROLE_RUNS_TASK &&
           pool->busy >= pool->capacity / 20 * 19 &&
           !selection_is_narrow(&context->profile->selection);
}

void finding_say_saturation(const struct context *context, const struct evidence *evidence,
                            struct finding *finding) {
    const struct pool *pool = analysis_pools(context->analysis, NULL) + evidence->pool;
    if (is_saturated(context, evidence))
        finding_say(finding, " All %" PRIu32 " threads of %.60s were busy.", pool->threads,
                    analysis_text(context->analysis, pool->name));
}

const char *phrase_whole(const struct context *context, const char *whole) {
    const struct selection *selection = &context->profile->selection;
    struct selection filters = *selection;
    filters.range = (struct range){0};
    return selection_is_narrow(&filters) || selection->state ? "what the filters select" : whole;
}
