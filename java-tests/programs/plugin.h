/* The code of two libraries of the same size, so that each gets loaded at the address where the
 * other has just been. */
#pragma once

static _Thread_local volatile unsigned own[64];

#define PLUGIN(name)                    \
    void name(void) {                   \
        for (int i = 0; i < 40000; i++) \
            own[i % 64] += (unsigned)i; \
    }
