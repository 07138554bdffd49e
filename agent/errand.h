/* Has the writer thread do something for another thread, since it alone touches the outputs. */
#pragma once
#include "agent/capture/bell.h"
#include "common/error.h"

typedef bool errand_work(const void *argument, struct error *err);

/* From now on errands are taken, and `bell` is rung for each. With NULL they are refused. */
void errand_accept(struct bell *bell);

/* Any thread. Returns what `work` did, or false if no writer took it up in time. */
bool errand_send(errand_work *work, const void *argument, struct error *err);

/* The writer. Does the errand that is waiting, if any. */
void errand_serve(void);
