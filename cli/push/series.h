/* The application's name and labels, in the form of Pyroscope's `name` parameter. */
#pragma once
#include "cli/flags.h"

/* Appends `APP{key=value,...}` and a NUL. That form has no escapes, so text that it cannot hold is
 * refused. */
bool series_spell(struct buffer *out, const struct push_flags *flags, struct error *err);
