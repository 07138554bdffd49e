/* The commands that control a recording which the JVM itself writes or keeps. */
#pragma once
#include "cli/command.h"

enum status steer_start(const struct request *request, struct error *err);
enum status steer_set(const struct request *request, struct error *err);
enum status steer_stop(const struct request *request, struct error *err);
