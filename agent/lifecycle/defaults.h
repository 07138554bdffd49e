/* The options that the agent was loaded with, which are the defaults of every request. Any
 * thread. */
#pragma once
#include "common/options.h"

void defaults_set(const struct options *options);

/* Sets only the default of `control`, the one option of an attach that outlasts its recording. */
void defaults_set_control(const char *folder);

/* Gives the options for a request: the defaults, then `preset`, then the request's own `text`. */
bool defaults_apply(const char *preset, const char *text, struct options *options,
                    struct error *err);
