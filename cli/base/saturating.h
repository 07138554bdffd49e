/* Arithmetic for numbers from untrusted files: a result stops at UINT64_MAX instead of wrapping. */
#pragma once
#include <stdint.h>

static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

/* value * times / over, rounded to the nearest whole number. `over` must not be 0. */
static inline uint64_t saturating_scale(uint64_t value, uint64_t times, uint64_t over) {
    __extension__ typedef unsigned __int128 wide;
    wide result = times == over ? value : ((wide)value * times + over / 2) / over;
    return result > UINT64_MAX ? UINT64_MAX : (uint64_t)result;
}

/* The smaller of two numbers, where 0 means unknown and so loses to any other. */
static inline uint64_t min_nonzero(uint64_t a, uint64_t b) { return !a || (b && b < a) ? b : a; }
