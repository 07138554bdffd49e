/* The default limits of a Pyroscope server. docs/fleet.md names the settings behind them. */
#pragma once
#include "common/units.h"

enum {
    PYROSCOPE_SAMPLES = 16000, /* In a profile. */
    PYROSCOPE_DEPTH = 1000,
    /* Uncompressed. The size limit is twice this, but the rate limiter would never pass a larger
     * profile. */
    PYROSCOPE_BYTES = 2 * MEGABYTE,
    PYROSCOPE_LABEL_NAME_BYTES = 1024,
    PYROSCOPE_LABEL_VALUE_BYTES = 2048,
    /* A series may have 30 labels, including the server's own and those of a sample. */
    PYROSCOPE_USER_LABELS = 20,
};

#define PYROSCOPE_OLDEST HOUR
