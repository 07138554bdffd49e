/* `sampler top`. */
#pragma once
#include "cli/command.h"

enum status top_run(const struct request *request, struct error *err);
