/* Follows references under ZGC with a single generation, which JDK 11 to 23 have. The functions are
 * those of zgc.h with the same names. */
#pragma once
#include "agent/hotspot/zgc_forwarding.h"

void zgc_single_load(void);
uintptr_t zgc_single_colour(void);
uintptr_t zgc_single_resolve(uintptr_t reference, uintptr_t colour, bool *is_pending);
