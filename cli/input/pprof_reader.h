/* Reads pprof's profile.proto, once it is unpacked. */
#pragma once
#include "cli/input/import.h"

bool pprof_reader_read(const struct import *import);
