/* C2 compiles a method for what its profile has shown so far, and leaves a trap for all else: other
 * classes of receiver, and branches that were never taken. The profile goes on growing while other
 * callers run the same methods in slower code. Code that is compiled from it later can be several
 * times slower than the code that is running. Never in a signal handler. */
#pragma once
#include "agent/hotspot/nmethod.h"

/* Whether C2 would now assume less than it did for this code, or inline less. In doubt, true. */
bool speculation_is_outdated(const struct nmethod *code);
