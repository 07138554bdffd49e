/* Locates the agent's library in the tool's own file system. */
#pragma once
#include "common/error.h"
#include <limits.h>

#define LIBRARY_NAME "libsampler.so"

/* Finds the agent in ../lib from our own binary. */
bool library_find_agent(char path[PATH_MAX], struct error *err);
