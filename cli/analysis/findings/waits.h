/* What the rules about waits share. */
#pragma once
#include "cli/analysis/findings/rule.h"

/* Whether the row's thread is blocked in the middle of its work. */
bool waits_is_held_up(const struct context *context, size_t row);

/* Says how many threads waited at the evidence's site, then `cause`, and then for how long. */
void waits_say(const struct context *context, const struct evidence *evidence,
               struct finding *finding, const char *cause);
