/* Whether a process can be attached to. SIGQUIT, which starts HotSpot's listener, ends most other
 * programs, and makes a JVM that will not listen print its threads. */
#pragma once
#include "cli/attach/vm_flag.h"

/* By the names of its threads, which anyone may read. */
bool readiness_looks_like_jvm(const struct process *process);

/* One of the JVM's switches: from its memory or else from its launch, where `preset` is the answer
 * if no option names it. */
enum vm_flag readiness_flag(const struct process *process, const struct mappings *mappings,
                            const char *name, enum vm_flag preset);

/* Succeeds for a HotSpot JVM that has finished starting, and gives one that has not a few seconds.
 * Refreshes *process and fills *mapped. */
bool readiness_await(struct process *process, struct mappings *mappings, struct error *err);

/* Whether such a JVM will answer SIGQUIT by listening. */
bool readiness_check_sigquit(const struct process *process, const struct mappings *mappings,
                             struct error *err);
