/* Reads annotations (JVMS 4.7.16). */
#pragma once
#include "agent/bytecode/classfile.h"

/* Skips one annotation, and returns the pool index of its type. Sets in->failed if the annotation
 * is malformed or nested too deep. */
unsigned annotations_skip_one(struct cursor *in);

/* Whether the method is marked as one that HotSpot may replace with code of its own. */
bool annotations_mark_intrinsic(const struct classfile *file, const struct member *method);
