/* `sampler ps`. */
#pragma once
#include "cli/command.h"

enum status ps_run(const struct request *request, struct error *err);
