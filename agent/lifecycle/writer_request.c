#include "agent/lifecycle/writer_request.h"

#include "agent/base/clock.h"

#define TIMEOUT (10 * SECOND)

struct writer_request {
    writer_request_work *work;
    void *argument;
    struct error *err;
    bool is_done, has_succeeded;
};

void writer_request_init(struct writer_requests *requests) {
    *requests = (struct writer_requests){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void writer_request_accept(struct writer_requests *requests, struct wakeup *wakeup) {
    pthread_mutex_lock(&requests->lock);
    requests->wakeup = wakeup;
    condition_broadcast(&requests->changed);
    pthread_mutex_unlock(&requests->lock);
}

enum writer_request_result writer_request_send(struct writer_requests *requests,
                                               writer_request_work *work, void *argument,
                                               struct error *err) {
    struct writer_request request = {work, argument, err, false, false};
    int64_t deadline = now() + TIMEOUT;
    pthread_mutex_lock(&requests->lock);
    requests->waiting = &request;
    if (requests->wakeup)
        wakeup_signal(requests->wakeup);
    while (requests->waiting && requests->wakeup &&
           condition_wait_until(&requests->changed, &requests->lock, deadline)) {
    }
    bool is_taken = !requests->waiting, is_refused = !is_taken && !requests->wakeup;
    requests->waiting = NULL;
    while (is_taken && !request.is_done)
        condition_wait(&requests->changed, &requests->lock);
    pthread_mutex_unlock(&requests->lock);
    if (is_refused)
        return REQUEST_REFUSED;
    if (!is_taken)
        error_set(err, "the agent's writer does not respond, as its disk hangs or it gets no CPU; "
                       "try again");
    return request.has_succeeded ? REQUEST_DONE : REQUEST_FAILED;
}

void writer_request_serve(struct writer_requests *requests) {
    pthread_mutex_lock(&requests->lock);
    struct writer_request *request = requests->waiting;
    requests->waiting = NULL;
    pthread_mutex_unlock(&requests->lock);
    if (!request)
        return;
    bool has_succeeded = request->work(request->argument, request->err);
    pthread_mutex_lock(&requests->lock);
    request->has_succeeded = has_succeeded;
    request->is_done = true;
    condition_broadcast(&requests->changed);
    pthread_mutex_unlock(&requests->lock);
}
