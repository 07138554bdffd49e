/* Reads sampler.Deadlock. */
#pragma once
#include "cli/jfr/non_sample_events.h"

non_sample_reader deadlock_event_read;
