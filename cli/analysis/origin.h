/* Tells the application's methods from those of the JDK and of libraries, by their packages. */
#pragma once
#include "cli/profile/profile.h"

/* A site is the frame nearest the leaf among those with the highest origin on its stack. */
enum origin {
    ORIGIN_OTHER, /* Not Java source code: a native function, a marker, or a generated class. */
    ORIGIN_JDK,
    ORIGIN_LIBRARY,
    ORIGIN_APPLICATION,
};

extern const char *const origin_names[];

/* If `application` has globs, they alone say what the application is. One may name a package, a
 * class or a method. */
enum origin origin_of(const struct profile *profile, uint32_t method,
                      const struct globs *application);
