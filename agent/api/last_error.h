/* The calling thread's last failure in the C API. */
#pragma once
#include "common/error.h"

/* Stores the message for sampler_error, and returns `code`. */
int last_error_set(int code, const struct error *err);
