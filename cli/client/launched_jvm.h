/* Finds out whether the agent fits the JVM that a command of `sampler run` starts. A JVM that
 * cannot load it does not start, and does not say why. */
#pragma once
#include "common/error.h"

/* Fails if the program is a `java` that the agent does not fit. Any other program passes. */
bool launched_jvm_check(const char *program, struct error *err);

/* Checks the `java` that a script would start: the one in JAVA_HOME, or else in PATH. */
bool launched_jvm_check_default(struct error *err);
