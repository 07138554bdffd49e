/* glibc gives a library that depends on libsampler.so the copy that is loaded, by its SONAME. musl
 * loads another, if the search path leads to another file. That copy's C API forwards each call.
 *
 * RTLD_GLOBAL on the first copy would be simpler. But then another agent that calls its own
 * Agent_OnLoad would get ours. */
#pragma once
#include "include/sampler.h"
#include <stdbool.h>

/* clang-format off */
#define C_API_FUNCTIONS(X)                                                                  \
    X(error) X(start) X(set) X(dump) X(stop)                                                \
    X(tag_of) X(enter) X(enter_span) X(carry) X(enter_context) X(leave)                     \
    X(counter_of) X(counter_add) X(counter_sum) X(variable_of) X(variable_set)              \
    X(variable_set_text) X(constant) X(constant_text) X(gauge_of) X(gauge_at) X(gauge_close)
/* clang-format on */

/* first_copy.NAME is sampler_NAME of the first copy, if `is_another` is set. */
extern struct first_copy {
    bool is_another;
#define AS_POINTER(name) __typeof__(sampler_##name) *(name);
    C_API_FUNCTIONS(AS_POINTER)
#undef AS_POINTER
} first_copy;

/* Begins a function of the C API that has a result, as in FORWARD(start(options)). */
#define FORWARD(call)          \
    if (first_copy.is_another) \
    return first_copy.call

/* Call it while this library is being loaded. `look_up` gives the first copy's symbol, or NULL. */
void first_copy_find(void *(*look_up)(const char *name));
