/* What the agent does without, because it has failed its check at the start or, in a JVM that is
 * newer than the agent knows, has none. Signal-safe, but for features_require and features_warn. */
#pragma once
#include "common/error.h"

enum feature {
    FEATURE_OBJECTS,   /* Reading objects in the heap. */
    FEATURE_OPCODES,   /* Reading the interpreter's own opcodes. */
    FEATURE_DEOPT,     /* Walking a frame that has been deoptimised, or is being. */
    FEATURE_CHUNKS,    /* Reading the frames that virtual threads have in the heap. */
    FEATURE_MONITORS,  /* Reading a monitor's object and owner. */
    FEATURE_ZGC,       /* Reading ZGC's pages and forwarding tables. */
    FEATURE_LIVE,      /* Telling from the tables of G1 and ZGC whether an object has died. */
    FEATURE_RECOMPILE, /* Replacing compiled code, which writes to the JVM's structures. */
    FEATURE_COUNT,
};

/* Only while the JVM is checked: see layout_check.h. */
void features_turn_off(enum feature feature);

bool features_has(enum feature feature);

/* As features_has, with an error for the user who gave that option. */
bool features_require(enum feature feature, const char *option, struct error *err);

/* Logs a warning that names all that is off, if anything is. */
void features_warn(void);
