/* The commands that read recordings and write one result. */
#pragma once
#include "cli/command.h"

/* Each prints its warnings, and sets *err unless it returns STATUS_DONE. */
enum status convert_run(const struct request *request, struct error *err);
enum status convert_run_report(const struct request *request, struct error *err);
