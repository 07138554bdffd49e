/* The agent's options as they were typed on the tool's command line. */
#pragma once
#include "cli/attach/process.h"
#include "cli/flags.h"
#include "common/options.h"

struct settings {
    char text[4 * PATH_MAX]; /* For the agent. */
    struct options options;  /* What the text says. */
    bool were_typed;         /* Any but --duration. */
};

/* Joins and checks the operands from `first` on, and --duration. */
bool settings_parse(struct settings *settings, const struct request *request, size_t first,
                    struct error *err);

/* The same for a command that takes the recording itself: it refuses the options for outputs, and
 * has defaults of its own. */
bool settings_parse_for_tool(struct settings *settings, const struct request *request, size_t first,
                             struct error *err);

/* Adds an option whose value is a folder, taken as it is, and then a pattern. */
bool settings_add_path(struct settings *settings, const char *option, const char *folder,
                       const char *pattern, struct error *err);

/* Makes the paths mean to the JVM what they mean to the user. */
bool settings_anchor_paths(struct settings *settings, const struct process *process,
                           struct error *err);
