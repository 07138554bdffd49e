/* Finds what other threads did while some waited for a lock or a pool: the likely holder. */
#pragma once
#include "cli/analysis/findings/rule.h"

/* The waits are the chosen rows. Adds a sentence, if one site stands out. */
void finding_say_meanwhile(struct context *context, const struct evidence *evidence,
                           struct finding *finding);
