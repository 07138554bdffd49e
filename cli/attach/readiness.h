/* Checks that attaching to a process is safe. Attaching sends SIGQUIT, which ends most other
 * programs, and makes a JVM that will not listen print a thread dump. */
#pragma once
#include "cli/attach/vm_flag.h"

/* Guesses from the names of the process and its threads, which any user may read. */
bool readiness_looks_like_jvm(const struct process *process);

/* Whether a thread has the name of one of HotSpot's own. Older builds of Java 8 name none. */
bool readiness_has_jvm_threads(const struct process *process);

/* The value of a boolean -XX flag: from the JVM's memory, or else from its launch options. In the
 * second case, returns `preset` if no option names the flag. */
enum vm_flag readiness_flag(const struct process *process, const struct mappings *mappings,
                            const char *name, enum vm_flag preset);

/* Succeeds for a HotSpot JVM that has finished starting, and waits a few seconds for one that has
 * not. Refreshes *process and fills in *mappings. */
bool readiness_await(struct process *process, struct mappings *mappings, struct error *err);

/* Call readiness_await first. Fails unless SIGQUIT will start the JVM's attach listener. */
bool readiness_check_sigquit(const struct process *process, const struct mappings *mappings,
                             struct error *err);
