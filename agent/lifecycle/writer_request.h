/* Has the writer thread do something for another thread, since it alone touches the outputs. */
#pragma once
#include "agent/base/wakeup.h"
#include "common/error.h"

typedef bool writer_request_work(const void *argument, struct error *err);

/* From now on errands are taken, and `wakeup` is rung for each. With NULL they are refused. */
void writer_request_accept(struct wakeup *wakeup);

/* Any thread. Returns what `work` did, or false if no writer took it up in time. */
bool writer_request_send(writer_request_work *work, const void *argument, struct error *err);

/* The writer. Does the errand that is waiting, if any. */
void writer_request_serve(void);
