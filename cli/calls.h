/* The command that prints the exact counts of a JVM or of recordings. */
#pragma once
#include "cli/command.h"

enum status calls_run(const struct request *request, struct error *err);
