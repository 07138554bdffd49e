/* Lays out the new code: gives every instruction, stub and trampoline its offset. */
#pragma once
#include "agent/bytecode/body.h"

/* Needs the decoded instructions, with their stack map frames marked. Afterwards every jump is in
 * range of its target. Refuses code that grows past the limit of the format, or past that of
 * HotSpot's compilers. */
bool code_layout_assign(struct body *body);
