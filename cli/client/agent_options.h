/* The agent's options as they were typed on the tool's command line. */
#pragma once
#include "cli/attach/process.h"
#include "cli/profile/view.h"
#include "common/options.h"

struct agent_options {
    char text[4 * PATH_MAX]; /* Sent to the agent. */
    struct options parsed;   /* The same options, parsed. */
    bool were_typed;         /* The user gave an option; --duration does not count. */
    /* What the agent turns on unless the user has set it. It refuses if it cannot have the first,
     * and does without the second. */
    char needed[128];
    const char *optional; /* Or NULL. */
};

/* Joins the words, and `duration` (in nanoseconds) unless it is 0, and checks the result. */
bool agent_options_parse(struct agent_options *options, char *const *words, size_t count,
                         int64_t duration, struct error *err);

/* As agent_options_parse, for a command that receives the samples itself. Refuses the options for
 * the JVM's own outputs, and defaults to wait=50ms. */
bool agent_options_parse_for_client(struct agent_options *options, char *const *words, size_t count,
                                    int64_t duration, struct error *err);

/* After that, for a command whose result a person reads: asks for what `view` needs, and for
 * allocations and locks where they can be had. */
void agent_options_add_view(struct agent_options *options, const struct view *view);

/* Appends `option=folder/pattern` to the text. A % in the folder is escaped, but not one in the
 * pattern. */
bool agent_options_add_path(struct agent_options *options, const char *option, const char *folder,
                            const char *pattern, struct error *err);

/* Makes relative paths absolute, since the JVM has another working folder. Fails if the JVM cannot
 * see ours. */
bool agent_options_resolve_paths(struct agent_options *options, const struct process *process,
                                 struct error *err);
