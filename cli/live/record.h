/* The commands that take samples out of a JVM through its agent's socket. */
#pragma once
#include "cli/command.h"

enum status record_run(const struct request *request, struct error *err);
enum status record_dump(const struct request *request, struct error *err);
enum status record_stream(const struct request *request, struct error *err);
