/* The options that the agent was loaded with, on top of which each later request applies.
 * Any thread. */
#pragma once
#include "common/options.h"

void defaults_set(const struct options *options);

/* Of an attach's options, only where the socket is outlasts its recording. */
void defaults_set_control(const char *folder);

/* Gives the options for a request: the defaults, then `preset`, then the request's own `text`. */
bool defaults_apply(const char *preset, const char *text, struct options *options,
                    struct error *err);
