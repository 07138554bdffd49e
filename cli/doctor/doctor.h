/* sampler doctor */
#pragma once
#include "cli/command.h"

enum status doctor_run(const struct request *request, struct error *err);
