/* Finds why a blocked virtual thread has not left its carrier. The writer thread only. */
#pragma once
#include "agent/model/sample.h"

/* For a sample of time. If it is of a virtual thread that holds its carrier while it is blocked,
 * returns a copy, which the caller frees. That has a marker with the reason, as if called by the
 * frame that pins the thread. Otherwise, and when out of memory, returns NULL. The copy has only
 * the frames. */
struct sample *pinning_mark(const struct sample *sample);
