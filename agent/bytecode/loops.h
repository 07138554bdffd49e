/* Tells from a method's code whether a frame of it may still have much to run. Any thread. */
#pragma once
#include "agent/bytecode/classfile.h"

/* Returns false if a frame at that offset can reach no loop, or only loops with constant bounds
 * that the interpreter finishes in a fraction of a second. Time in callees does not count. Returns
 * true if in doubt. The code may be original or rewritten. Of `file`, only the constants are
 * read. */
bool loops_may_run_long(const struct classfile *file, struct cursor code, uint32_t offset);
