#include "agent/lifecycle/writer_request.h"

#include "agent/base/clock.h"
#include <pthread.h>

#define TIMEOUT (10 * SECOND)

struct errand {
    writer_request_work *work;
    const void *argument;
    struct error *err;
    bool is_done, result;
};

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER, lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct wakeup *writer_wakeup;
static struct errand *waiting;

void writer_request_accept(struct wakeup *wakeup) {
    pthread_mutex_lock(&lock);
    writer_wakeup = wakeup;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

bool writer_request_send(writer_request_work *work, const void *argument, struct error *err) {
    struct errand errand = {work, argument, err, false, false};
    int64_t deadline = now() + TIMEOUT;
    pthread_mutex_lock(&turn);
    pthread_mutex_lock(&lock);
    waiting = &errand;
    if (writer_wakeup)
        wakeup_signal(writer_wakeup);
    while (waiting && writer_wakeup && now_wait(&changed, &lock, deadline)) {
    }
    if (waiting)
        error_set(err, writer_wakeup
                           ? "the agent's writer does not respond, as its disk hangs or it "
                             "gets no CPU; try again"
                           : "no recording is under way; begin one with sampler start");
    while (!waiting && !errand.is_done)
        pthread_cond_wait(&changed, &lock);
    waiting = NULL;
    pthread_mutex_unlock(&lock);
    pthread_mutex_unlock(&turn);
    return errand.result;
}

void writer_request_serve(void) {
    pthread_mutex_lock(&lock);
    struct errand *errand = waiting;
    waiting = NULL;
    pthread_mutex_unlock(&lock);
    if (!errand)
        return;
    bool result = errand->work(errand->argument, errand->err);
    pthread_mutex_lock(&lock);
    errand->result = result;
    errand->is_done = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}
