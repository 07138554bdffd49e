/* Sends the replies to the requests `counters` and `calls`, which docs/control.md describes. On a
 * thread with the private descriptor table. */
#pragma once
#include "common/error.h"

/* `by` is "thread" for each thread's part. Waits for the JVM until the tool hangs up. */
bool counter_listing_send_counters(int connection, const char *by, struct error *err);

void counter_listing_send_calls(int connection);
