/* The agent's options as they were typed on the tool's command line. */
#pragma once
#include "cli/attach/process.h"
#include "common/options.h"

struct agent_options {
    char text[4 * PATH_MAX]; /* For the agent. */
    struct options parsed;   /* What the text says. */
    bool were_typed;         /* Any but --duration. */
};

/* Joins and checks the operands from `first` on, and --duration. */
bool agent_options_parse(struct agent_options *options, char *const *words, size_t count,
                         int64_t duration, struct error *err);

/* The same for a command that takes the recording itself: it refuses the options for outputs, and
 * has defaults of its own. */
bool agent_options_parse_for_client(struct agent_options *options, char *const *words, size_t count,
                                    int64_t duration, struct error *err);

/* Adds an option whose value is a folder, taken as it is, and then a pattern. */
bool agent_options_add_path(struct agent_options *options, const char *option, const char *folder,
                            const char *pattern, struct error *err);

/* Makes the paths mean to the JVM what they mean to the user. */
bool agent_options_resolve_paths(struct agent_options *options, const struct process *process,
                                 struct error *err);
