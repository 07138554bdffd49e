/* Whether a process can be attached to. SIGQUIT, which starts HotSpot's listener, ends most other
 * programs, and makes a JVM that will not listen print its threads. */
#pragma once
#include "cli/attach/mapped.h"

/* By the names of its threads, which anyone may read. */
bool ready_looks_like_jvm(const struct process *process);

/* Succeeds for a HotSpot JVM that has finished starting, and gives one that has not a few seconds.
 * Refreshes *process and fills *mapped. */
bool ready_await(struct process *process, struct mapped *mapped, struct error *err);

/* Whether such a JVM will answer SIGQUIT by listening. */
bool ready_for_signal(const struct process *process, const struct mapped *mapped,
                      struct error *err);
