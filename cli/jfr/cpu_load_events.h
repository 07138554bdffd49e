/* Reads the events about CPU quotas and the machine's load. Each is a non_sample_reader. */
#pragma once
#include "cli/jfr/non_sample_events.h"

non_sample_reader cpu_load_read, cpu_load_read_configuration, cpu_load_read_throttling;
