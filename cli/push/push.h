/* sampler push */
#pragma once
#include "cli/command.h"

enum status push_run(const struct request *request, struct error *err);
