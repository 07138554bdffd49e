#include "agent/errand.h"

#include "agent/clock/now.h"
#include <pthread.h>

#define PATIENCE (10 * SECOND)

struct errand {
    errand_work *work;
    const void *argument;
    struct error *err;
    bool is_done, result;
};

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER, lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct bell *writer_bell;
static struct errand *waiting;

void errand_accept(struct bell *bell) {
    pthread_mutex_lock(&lock);
    writer_bell = bell;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

bool errand_send(errand_work *work, const void *argument, struct error *err) {
    struct errand errand = {work, argument, err, false, false};
    int64_t deadline = now() + PATIENCE;
    pthread_mutex_lock(&turn);
    pthread_mutex_lock(&lock);
    waiting = &errand;
    if (writer_bell)
        bell_ring(writer_bell);
    while (waiting && writer_bell && now_wait(&changed, &lock, deadline)) {
    }
    if (waiting)
        error_set(err, writer_bell ? "the agent's writer does not respond, as its disk hangs or it "
                                     "gets no CPU; try again"
                                   : "no recording is under way; begin one with sampler start");
    while (!waiting && !errand.is_done)
        pthread_cond_wait(&changed, &lock);
    waiting = NULL;
    pthread_mutex_unlock(&lock);
    pthread_mutex_unlock(&turn);
    return errand.result;
}

void errand_serve(void) {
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
