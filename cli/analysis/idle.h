/* Tells a thread that waits for work from one whose work is held up, by its stack alone. */
#pragma once
#include "cli/analysis/stack.h"

enum purpose idle_purpose(const struct stack *stack, struct row_key key, struct row_facts facts);
