/* The command that compares two recordings. */
#pragma once
#include "cli/command.h"

/* Prints its warnings, and sets *err unless it returns STATUS_DONE. */
enum status diff_run(const struct request *request, struct error *err);
