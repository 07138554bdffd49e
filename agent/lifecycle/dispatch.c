#include "agent/lifecycle/dispatch.h"

#include "agent/base/fault_guard.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/sampling/thread_discovery.h"

enum { OPEN_DRAINS = 2 };

static bool needs_name(const struct dispatch *dispatch, uint32_t thread) {
    for (unsigned i = 0; i < dispatch->count; i++)
        if (encoder_needs_name(&dispatch->writers[i]->encoder, thread))
            return true;
    return false;
}

/* Has the JVM call thread read the names of the Java threads that have samples before `end`. If the
 * JVM does not answer, the last names are still right, since a stuck JVM renames no thread. */
static void refresh_names(const struct dispatch *dispatch, uint64_t end) {
    bool is_due = false;
    const struct sample *sample;
    for (uint64_t at = dispatch->queue->tail;
         at < end && (sample = queue_next(dispatch->queue, &at)) != NULL;) {
        struct thread *thread = threads_at(sample->thread);
        if (thread->object && needs_name(dispatch, sample->thread))
            thread->wants_name = is_due = true;
    }
    if (is_due)
        jvm_call_thread_ask(JVM_CALL_NAMES, JVM_CALL_TIMEOUT);
    fault_guard_install(); /* Naming the frames reads memory that may be gone. */
}

static void release_retired(struct dispatch *dispatch) {
    while (dispatch->retired) {
        for (unsigned i = 0; i < dispatch->count; i++)
            writer_forget_thread(dispatch->writers[i], threads_index(dispatch->retired));
        dispatch->retired = thread_discovery_release(dispatch->retired);
    }
    jvm_call_thread_ask(JVM_CALL_FREE, 0);
}

void dispatch_drain(struct dispatch *dispatch) {
    struct queue *queue = dispatch->queue;
    if (!dispatch->retired) {
        threads_lock();
        dispatch->retired = threads_take(LIST_ACCOUNTED);
        threads_unlock();
        dispatch->retired_at = queue->head;
    }
    /* Stop at the queue's current end, or a flood of samples would put off the flush for ever. */
    uint64_t end = queue->head;
    refresh_names(dispatch, end);
    for (const struct sample *sample; queue->tail < end && (sample = queue_front(queue)) != NULL;) {
        bool has_flushed = false;
        for (unsigned i = 0; i < dispatch->count; i++)
            has_flushed |= writer_add(dispatch->writers[i], sample);
        queue_pop(queue);
        if (has_flushed)
            refresh_names(dispatch, end);
    }
    if (dispatch->retired && queue->tail >= dispatch->retired_at)
        release_retired(dispatch);
}

void dispatch_make_room(void *argument) {
    struct queue *queue = ((struct dispatch *)argument)->queue;
    for (int attempt = 0; attempt < OPEN_DRAINS; attempt++) {
        dispatch_drain(argument);
        if (queue_has_room(queue))
            return;
    }
    queue->is_closed = true;
    dispatch_drain(argument);
    queue->is_closed = false;
}
