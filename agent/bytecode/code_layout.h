/* Lays out the new code: gives every instruction, stub and island its offset. */
#pragma once
#include "agent/bytecode/body.h"

/* Needs the instructions, with their frames marked. Afterwards every jump reaches its landing.
 * Refuses code that grows past the limit of the format, or past that of HotSpot's compilers. */
bool code_layout_assign(struct body *body);
