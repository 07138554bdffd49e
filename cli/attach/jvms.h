/* Finds the JVMs on this machine. It only reads: no process is signalled or connected to. */
#pragma once
#include "cli/attach/process.h"

struct jvm_name {
    char text[256];
};

/* Whether the process is a JVM, as far as our rights let us see. If so, sets *name to its main
 * class or jar, without arguments and safe to print. */
bool jvms_identify(const struct process *process, struct jvm_name *name);

/* As jvms_identify, but the JVM must also have the pid in `typed`, or have `typed` in its name. */
bool jvms_match(const char *typed, const struct process *process, struct jvm_name *name);

/* Whether any JVM has `typed` in its name. */
bool jvms_have_name(const char *typed);

/* Opens the process that the user means by a pid, or by a unique part of a JVM's name. */
bool jvms_pick(const char *typed, struct process *process, struct error *err);
