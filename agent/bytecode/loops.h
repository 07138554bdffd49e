/* Tells from a method's code whether a frame of it may still have much to run. Any thread. */
#pragma once
#include "agent/bytecode/classfile.h"

/* False if a frame at that offset can reach no loop, or only loops with constant bounds that a
 * fraction of a second in the interpreter finishes. What it calls does not count. True if in doubt.
 * The code may be rewritten. Of `file`, only the constants are read. */
bool loops_may_last(const struct classfile *file, struct cursor code, uint32_t offset);
