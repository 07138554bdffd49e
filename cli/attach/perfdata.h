/* The counters that a JVM publishes in its hsperfdata file. */
#pragma once
#include "cli/attach/mappings.h"

/* Copies the hsperfdata file that the process has mapped. Returns false if it has none. */
bool perfdata_read(const struct process *process, const struct mappings *mappings,
                   struct buffer *perfdata);

/* The value of a string counter, which points into *perfdata; or NULL. The file is not trusted, so
 * clean the text before printing it. */
const char *perfdata_text(const struct buffer *perfdata, const char *name);
