#include "agent/lifecycle/schedule.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/lifecycle/jvm_call_thread.h"

#define DRAIN_PAUSE (100 * MILLISECOND)
#define BUSY_READER_PAUSE MILLISECOND

/* Catching up (see catch_up) visits every thread. To bound its cost, the next one comes no sooner
 * than CATCH_UP_PAUSE_FACTOR times its duration. The JVM call thread is assumed to need NAME_NANOS
 * to read one thread's name. */
enum { CATCH_UP_PAUSE_FACTOR = 10, NAME_NANOS = 2000 };

/* A flush skips catching up if that was done for another consumer within 1/FRESH_DIVISOR of the
 * flush period. */
enum { FRESH_DIVISOR = 4 };

bool schedule_remove_ended(struct subscriptions *all) {
    int64_t time = now();
    for (unsigned i = 0; i < all->count; i++)
        if (time >= all->of[i]->end ||
            readers_has_consumer_left(&all->of[i]->writer.outputs.readers))
            subscriptions_end(all, all->of[i]);
    return subscriptions_remove_ending(all);
}

/* Brings in the time of blocked threads, and applies `thread` to threads that were renamed. */
static void catch_up(struct schedule *schedule, struct subscriptions *all) {
    int64_t cpu = now_cpu(0);
    schedule->last_catch_up = now();
    subscriptions_catch_up(all, false);
    int64_t cost = now_cpu(0) - cpu;
    if (all->shared.environment.combined.thread[0]) {
        jvm_call_thread_ask(JVM_CALL_FILTER, 0);
        cost += (int64_t)threads_limit() * NAME_NANOS;
    }
    schedule->next_catch_up = now() + cost * CATCH_UP_PAUSE_FACTOR;
}

/* Returns when the subscription next needs the writer thread. */
static int64_t serve(struct schedule *schedule, struct subscriptions *all,
                     struct subscription *subscription, int64_t time) {
    struct writer *writer = &subscription->writer;
    int64_t next_poll = source_set_poll(&writer->sources, now());
    if (time >= writer_slow_due(writer)) {
        subscriptions_catch_up(all, true);
        writer_save_slow(writer);
    }
    int64_t period = outputs_flush_period(&writer->outputs),
            due = subscription->last_flush + period;
    if (time >= due) {
        if (time >= schedule->next_catch_up &&
            (all->count == 1 || time >= schedule->last_catch_up + period / FRESH_DIVISOR))
            catch_up(schedule, all);
        agent_thread_count_time();
        writer_flush(writer, false);
        subscription->last_flush = time < due + period ? due : time;
    }
    int64_t pause = readers_serve(&writer->outputs.readers) ? BUSY_READER_PAUSE : DRAIN_PAUSE;
    return min_i64(min_i64(time + pause, next_poll),
                   min_i64(subscription->last_flush + period, subscription->end));
}

int64_t schedule_run_due(struct schedule *schedule, struct subscriptions *all) {
    int64_t time = now(), next = INT64_MAX;
    dispatch_drain(&all->dispatch);
    for (unsigned i = 0; i < all->count; i++)
        next = min_i64(next, serve(schedule, all, all->of[i], time));
    if (all->shared.has_flushed)
        subscriptions_publish(all);
    return next;
}
