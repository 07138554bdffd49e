/* How a command comes by samples: from a recording of its own, or the one under way. */
#pragma once
#include "cli/live/feed.h"
#include "cli/live/settings.h"
#include "cli/live/target.h"

/* Loads the agent if need be, and has the feed follow the recording for the settings' duration. One
 * that is under way is not changed: it is refused if the user typed options, and otherwise followed
 * with that `ending`. */
bool join_recording(struct target *target, const struct settings *settings, struct feed *feed,
                    enum feed_ending ending, struct error *err);
