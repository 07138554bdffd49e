/* Names the peer or the file that a finding's threads waited for. */
#pragma once
#include "cli/analysis/findings/rule.h"

/* Adds a sentence about the chosen rows if they wait for sockets or files: the commonest target, or
 * else how to record that. */
void finding_say_target(struct context *context, struct finding *finding);
