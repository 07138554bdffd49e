/* For tests that QEMU's user mode cannot run. scripts/arm64.cmake sets the variable. */
#pragma once
#include "native-tests/testing.h"
#include <stdlib.h>

#define skip_under_qemu(reason)                                \
    do {                                                       \
        if (getenv("SAMPLER_UNDER_QEMU")) {                    \
            print_message("Skipped under QEMU: %s\n", reason); \
            skip();                                            \
        }                                                      \
    } while (0)
