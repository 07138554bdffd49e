/* The reply to the request `counters`. */
#pragma once
#include "common/error.h"

/* On a thread with the private descriptor table. Reads the counters afresh, and sends a message for
 * each. */
bool counter_listing_send_counters(int connection, const char *by, struct error *err);
bool counter_listing_send_calls(int connection, const char *unused, struct error *err);
