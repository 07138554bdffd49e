/* Lets other threads have a function run on the writer thread, which alone may touch a recording's
 * consumers and outputs. */
#pragma once
#include "agent/base/condition.h"
#include "agent/base/wakeup.h"
#include "common/error.h"
#include <pthread.h>

typedef bool writer_request_work(void *argument, struct error *err);

struct writer_requests {
    pthread_mutex_t lock;
    struct condition changed;
    struct wakeup *wakeup; /* NULL while requests are refused. */
    struct writer_request *waiting;
};

/* Requests are refused until writer_request_accept. */
void writer_request_init(struct writer_requests *requests);

/* The writer thread. From now on each request signals `wakeup`; with NULL, requests are refused. */
void writer_request_accept(struct writer_requests *requests, struct wakeup *wakeup);

enum writer_request_result {
    REQUEST_DONE,
    REQUEST_FAILED,  /* The work failed, or the writer thread did not take it up within 10 s. */
    REQUEST_REFUSED, /* *err is not set. */
};

/* One other thread at a time. Once the work has begun, this waits for it without a limit. */
enum writer_request_result writer_request_send(struct writer_requests *requests,
                                               writer_request_work *work, void *argument,
                                               struct error *err);

/* The writer thread. Runs the request that is waiting, if there is one. */
void writer_request_serve(struct writer_requests *requests);
