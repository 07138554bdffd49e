/* What the agent does without in a JVM that is newer than it knows. In any other JVM, it has every
 * feature. Signal-safe, but for features_require and features_warn. */
#pragma once
#include "common/error.h"

enum feature {
    FEATURE_OBJECTS,   /* Reading objects in the heap. */
    FEATURE_OPCODES,   /* Reading the interpreter's own opcodes. */
    FEATURE_ZGC,       /* Reading ZGC's pages and forwarding tables. */
    FEATURE_LIVE,      /* Telling from the tables of G1 and ZGC whether an object has died. */
    FEATURE_RECOMPILE, /* Replacing compiled code, which writes to the JVM's structures. */
    FEATURE_COUNT,
};

/* Only before the first recording. */
void features_turn_off(enum feature feature);

bool features_has(enum feature feature);

/* As features_has, with an error for the user who gave that option. */
bool features_require(enum feature feature, const char *option, struct error *err);

/* In a JVM that is newer than the agent knows, logs a warning that names all that is off. */
void features_warn(void);
