/* What a Pyroscope server takes by default. docs/fleet.md names the settings behind these. */
#pragma once
#include "common/units.h"

enum {
    PYROSCOPE_SAMPLES = 16000, /* In a profile. */
    PYROSCOPE_DEPTH = 1000,
    /* Unpacked. A profile may have twice as much, but the rate limiter would never pass it. */
    PYROSCOPE_BYTES = 2 * MEGABYTE,
    PYROSCOPE_LABEL_NAME_BYTES = 1024,
    PYROSCOPE_LABEL_VALUE_BYTES = 2048,
    /* A series has at most 30, with the server's own and the tag. */
    PYROSCOPE_USER_LABELS = 20,
};

#define PYROSCOPE_OLDEST HOUR
