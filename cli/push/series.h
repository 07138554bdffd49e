/* The application's name and labels, in the form of Pyroscope's `name` parameter. */
#pragma once
#include "cli/push/settings.h"
#include "common/buffer.h"
#include "common/error.h"

/* Appends `APP{key=value,...}` and a NUL. That form has no escapes, so text that it cannot hold is
 * refused. */
bool series_format(struct buffer *out, const struct push_settings *settings, struct error *err);
