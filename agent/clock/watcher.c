#include "agent/clock/watcher.h"

#include "agent/background.h"
#include "agent/clock/census.h"
#include "agent/clock/now.h"
#include "agent/clock/timers.h"
#include "agent/health.h"
#include "agent/symbols/modules.h"

/* Nothing announces a thread that C code starts, so the watcher looks: more often for a while
 * after it has found one, and never for more than a small share of its time. */
#define USUAL_PAUSE (20 * MILLISECOND)
#define ALERT_PAUSE (2 * MILLISECOND)
#define ALERT_TIME (200 * MILLISECOND)
#define AUDIT_PAUSE SECOND
enum { ALERT_REST = 25, USUAL_REST = 500 };

static struct {
    struct capture *capture; /* NULL unless the thread runs. */
    pthread_t thread;
    atomic_bool stopping;
    int64_t cpu; /* Its own, as far as Health has it. */
    int64_t alert_until;
} watcher;

static int64_t take_own_cpu(void) {
    int64_t used = now_cpu(0) - watcher.cpu;
    watcher.cpu += used;
    health_add(HEALTH_agentTime, used);
    return used;
}

/* Returns when to look next. */
static int64_t look_around(int64_t time) {
    take_own_cpu();
    threads_lock();
    timers_check_signal();
    timers_add_perf();
    threads_unlock();
    if (census_look_around())
        watcher.alert_until = time + ALERT_TIME;
    int64_t used = take_own_cpu();
    int64_t pause = time < watcher.alert_until ? later(ALERT_PAUSE, used * ALERT_REST)
                                               : later(USUAL_PAUSE, used * USUAL_REST);
    return time + earlier(pause, AUDIT_PAUSE);
}

static void *watch(void *unused) {
    (void)unused;

    int allowed = 0;
    int64_t next_look = 0, next_audit = now() + AUDIT_PAUSE;
    while (!watcher.stopping) {
        background_allow_signal(timers_signal(), &allowed);
        modules_refresh();
        int64_t time = now();
        if (time >= next_look)
            next_look = look_around(time);
        if (time >= next_audit) {
            census_audit();
            next_audit = time + later(AUDIT_PAUSE, take_own_cpu() * USUAL_REST);
        }
        bell_wait(&watcher.capture->watcher_bell, next_look);
    }
    census_look_around();
    census_audit();
    take_own_cpu();
    return NULL;
}

bool watcher_start(struct capture *capture, struct error *err) {
    watcher.capture = capture;
    watcher.stopping = false;
    watcher.cpu = 0;
    watcher.alert_until = now() + ALERT_TIME;
    if (!background_start(&watcher.thread, "sampler-watcher", watch, NULL, err))
        watcher.capture = NULL;
    return watcher.capture != NULL;
}

void watcher_stop(void) {
    if (!watcher.capture)
        return;
    watcher.stopping = true;
    bell_ring(&watcher.capture->watcher_bell);
    pthread_join(watcher.thread, NULL);
    watcher.capture = NULL;
}
