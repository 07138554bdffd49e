#include "agent/background.h"

#include "agent/clock/now.h"
#include "agent/health.h"
#include <signal.h>
#include <string.h>

enum { STACK_SIZE = 1024 * 1024 };

bool background_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg,
                      struct error *err) {
    sigset_t blocked, old;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &blocked, &old);
    int failure = pthread_create(thread, &attributes, run, arg);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    pthread_attr_destroy(&attributes);
    if (failure)
        return error_set(err,
                         "cannot start the thread %s: %s; raise the limit on threads (ulimit -u)",
                         name, strerror(failure));
    pthread_setname_np(*thread, name);
    return true;
}

int64_t background_count_time(int64_t *counted) {
    int64_t used = now_cpu(0) - *counted;
    *counted += used;
    health_add(HEALTH_agentTime, used);
    return used;
}

void background_allow_signal(int signal, int *allowed) {
    sigset_t set;
    sigemptyset(&set);
    if (signal != *allowed && sigaddset(&set, signal) == 0)
        pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    *allowed = signal;
}
