/* Which methods the JVM may replace by code of its own, so that their bytecode does not run. */
#pragma once
#include <stdbool.h>

/* Any thread. Only JDK 8 needs this list: later JDKs mark their intrinsics with an annotation. */
bool intrinsics_of_jdk8(const char *holder, const char *method);
