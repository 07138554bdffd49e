/* Shows the hottest sites, methods and threads of a running JVM, live. */
#pragma once
#include "cli/base/exit_status.h"
#include "cli/client/agent_options.h"
#include "cli/profile/selection.h"

struct top_settings {
    struct agent_options agent_options;
    const struct view *view;         /* The one shown first. */
    const struct globs *application; /* From --app. */
    bool shows_idle;
    uint64_t window_nanos; /* How much of the recent past is shown. */
    size_t rows;           /* In each table, when the output is not a terminal. */
};

/* `jvm` is a pid or a part of a name. Returns when the user quits or the recording ends. */
enum exit_status top_run(const char *jvm, const struct top_settings *settings, struct error *err);
