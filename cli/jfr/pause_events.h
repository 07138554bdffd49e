/* Reads the events of safepoints and collections, the agent's and the JDK's alike. Each function is
 * a non_sample_reader. */
#pragma once
#include "cli/jfr/non_sample_events.h"

non_sample_reader pause_events_read_begin, pause_events_read_operation, pause_events_read_heap,
    pause_events_read_collection, pause_events_read_support;
