/* The counters that a JVM publishes in its hsperfdata file. */
#pragma once
#include "cli/attach/mappings.h"

/* Copies the file that the process has mapped. Returns false if it has none. */
bool perfdata_read(const struct process *process, const struct mappings *mappings,
                   struct buffer *perfdata);

/* A string counter's value, which lies in *perfdata; or NULL. The bytes may be anything. */
const char *perfdata_text(const struct buffer *perfdata, const char *name);
