/* A new thread inherits the descriptor table of the thread that creates it. So each of the two
 * tables has a proxy: a permanent thread that runs work for threads with the other table. */
#include "agent/base/agent_thread.h"

#include "agent/base/clock.h"
#include "agent/base/descriptor_table.h"
#include "agent/base/health.h"
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

static _Thread_local enum descriptor_table own_table;
static _Thread_local int64_t counted_cpu;

static struct proxy {
    const char *name;
    pthread_mutex_t lock; /* Held while the proxy is started or given work. */
    bool is_running;
    int failure; /* The errno of a failed start, or 0. */
    sem_t requested, done;
    void (*work)(void *);
    void *argument;
} proxies[] = {
    [TABLE_SHARED] = {.name = "sampler-shared", .lock = PTHREAD_MUTEX_INITIALIZER},
    [TABLE_PRIVATE] = {.name = "sampler-private", .lock = PTHREAD_MUTEX_INITIALIZER},
};

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR) {
    }
}

/* Creates a thread with the caller's descriptor table. Returns an errno, or 0. */
static int create(pthread_t *joinable, void *(*run)(void *), void *arg) {
    sigset_t blocked, old;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, AGENT_STACK_SIZE);
    pthread_attr_setdetachstate(&attributes,
                                joinable ? PTHREAD_CREATE_JOINABLE : PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &blocked, &old);
    int failure = pthread_create(joinable ? joinable : &(pthread_t){0}, &attributes, run, arg);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

static void *serve(void *argument) {
    struct proxy *proxy = argument;
    own_table = (enum descriptor_table)(proxy - proxies);
    prctl(PR_SET_NAME, proxy->name);
    for (;;) {
        sem_post(&proxy->done);
        await(&proxy->requested);
        proxy->work(proxy->argument);
        agent_thread_count_time();
    }
    return NULL;
}

static void *serve_with_private_table(void *argument) {
    struct proxy *proxy = argument;
    int failure = descriptor_table_run_private(serve, proxy);
    if (failure) {
        proxy->failure = failure;
        sem_post(&proxy->done);
    }
    return NULL;
}

/* Starts the proxy unless it runs. The shared proxy is started first, while every possible caller
 * still has the shared table. Returns an errno, or 0. */
static int start_proxy(enum descriptor_table table) {
    struct proxy *proxy = &proxies[table];
    int failure = 0;
    pthread_mutex_lock(&proxy->lock);
    if (!proxy->is_running) {
        sem_init(&proxy->requested, 0, 0);
        sem_init(&proxy->done, 0, 0);
        proxy->failure = 0;
        failure = create(NULL, table == TABLE_PRIVATE ? serve_with_private_table : serve, proxy);
        if (!failure) {
            await(&proxy->done);
            failure = proxy->failure;
        }
        proxy->is_running = !failure;
    }
    pthread_mutex_unlock(&proxy->lock);
    return failure;
}

static bool report_failure(const char *name, int failure, struct error *err) {
    return error_set(err, "cannot start the thread %s: %s; %s", name, strerror(failure),
                     failure == EAGAIN ? "raise the limit on threads (ulimit -u)"
                                       : "use Linux 5.9 or later, and allow close_range");
}

static bool call_with(enum descriptor_table table, void (*work)(void *), void *arg,
                      struct error *err) {
    if (own_table == table) {
        work(arg);
        return true;
    }
    struct proxy *proxy = &proxies[table];
    int failure = table == TABLE_PRIVATE ? start_proxy(TABLE_SHARED) : 0;
    if (failure || (failure = start_proxy(table)))
        return report_failure(proxy->name, failure, err);
    pthread_mutex_lock(&proxy->lock);
    proxy->work = work;
    proxy->argument = arg;
    sem_post(&proxy->requested);
    await(&proxy->done);
    pthread_mutex_unlock(&proxy->lock);
    return true;
}

bool agent_thread_call_private(void (*work)(void *), void *arg, struct error *err) {
    return call_with(TABLE_PRIVATE, work, arg, err);
}

bool agent_thread_call_shared(void (*work)(void *), void *arg, struct error *err) {
    return call_with(TABLE_SHARED, work, arg, err);
}

bool agent_thread_is_private(void) { return own_table == TABLE_PRIVATE; }

struct start {
    pthread_t *thread;
    enum descriptor_table table;
    const char *name;
    void *(*run)(void *);
    void *arg;
    int failure;
    sem_t has_started;
};

static void *enter_thread(void *argument) {
    struct start *start = argument;
    void *(*run)(void *) = start->run, *arg = start->arg;
    own_table = start->table;
    prctl(PR_SET_NAME, start->name);
    sem_post(&start->has_started);
    void *result = run(arg);
    agent_thread_count_time();
    return result;
}

static void start_here(void *argument) {
    struct start *start = argument;
    start->failure = create(start->thread, enter_thread, start);
}

bool agent_thread_start(pthread_t *thread, enum descriptor_table table, const char *name,
                        void *(*run)(void *), void *arg, struct error *err) {
    struct start start = {thread, table, name, run, arg, .failure = 0};
    sem_init(&start.has_started, 0, 0);
    if (!call_with(table, start_here, &start, err))
        return false;
    if (start.failure)
        return report_failure(name, start.failure, err);
    await(&start.has_started);
    return true;
}

int64_t agent_thread_count_time(void) {
    int64_t used = now_cpu(0) - counted_cpu;
    counted_cpu += used;
    health_add(HEALTH_agentTime, used);
    return used;
}

void agent_thread_allow_signal(int signal, int *allowed) {
    sigset_t set;
    sigemptyset(&set);
    if (signal != *allowed && sigaddset(&set, signal) == 0)
        pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    *allowed = signal;
}
