/* Reads annotations (JVMS 4.7.16). */
#pragma once
#include "agent/bytecode/classfile.h"

/* Returns the index of the annotation's type. Fails *in if it is malformed or nested too deep. */
unsigned annotations_skip_one(struct cursor *in);

/* Whether the method is marked as one that HotSpot may replace with code of its own. */
bool annotations_mark_intrinsic(const struct classfile *file, const struct member *method);
