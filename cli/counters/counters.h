/* The command that prints the counters of a JVM or a recording. */
#pragma once
#include "cli/command.h"

enum status counters_run(const struct request *request, struct error *err);
