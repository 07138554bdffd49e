#include "agent/capture/capture.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/proc_task.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/safepoint_counters.h"
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { JVM_GUARD_ZONES = 4 * ARCH_LARGEST_PAGE };

static _Atomic(struct capture *) current;
static atomic_int handlers_running;
static _Atomic(capture_observer *) observer;

void capture_observe(capture_observer *function) { observer = function; }

void capture_switch(struct capture *capture) {
    current = capture;
    while (!capture && handlers_running)
        sched_yield();
}

struct capture *capture_enter(void) {
    /* Before `current` is read. capture_switch writes `current` and then reads this count. */
    handlers_running++;
    return current;
}

void capture_leave(void) { handlers_running--; }

static bool enqueue(struct capture *capture, const struct sample *sample, const uint64_t *frames,
                    const struct virtual_thread *mounted, const char *class_name, const void *extra,
                    size_t extra_bytes) {
    size_t name_bytes = class_name ? strlen(class_name) + 1 : 0;
    size_t frame_bytes = sample->frame_count * sizeof *frames;
    size_t virtual_bytes = mounted->id ? sizeof *mounted : 0;
    struct sample *queued = queue_reserve(
        &capture->queue, sizeof *sample + frame_bytes + virtual_bytes + name_bytes + extra_bytes);
    if (!queued) {
        health_add(HEALTH_droppedQueueFull, 1);
        return false;
    }
    *queued = *sample;
    queued->is_virtual = virtual_bytes > 0;
    queued->has_class = class_name != NULL;
    memcpy(queued->frames, frames, frame_bytes);
    memcpy(queued->frames + sample->frame_count, mounted, virtual_bytes);
    if (class_name)
        memcpy((char *)sample_class_name(queued), class_name, name_bytes);
    queued->has_extra = extra_bytes > 0;
    if (extra_bytes)
        memcpy((char *)sample_class_name(queued) + name_bytes, extra, extra_bytes);
    queue_commit(queued);
    return true;
}

static void wake_threads_if_needed(struct capture *capture, const struct walk_result *stack) {
    if (stack->has_new_method || queue_backlog(&capture->queue) > capture->queue.capacity / 4)
        wakeup_signal(&capture->writer_wakeup);
    if (stack->has_unknown_code)
        wakeup_signal(&capture->poller_wakeup);
}

bool capture_submit_event(struct capture *capture, const struct sample *event,
                          const struct walk_result *stack, const char *class_name) {
    return capture_submit_with_extra(capture, event, stack, class_name, NULL, 0);
}

bool capture_submit_with_extra(struct capture *capture, const struct sample *event,
                               const struct walk_result *stack, const char *class_name,
                               const void *extra, size_t size) {
    struct sample completed = *event;
    completed.frame_count = stack->count;
    bool is_queued = enqueue(capture, &completed, stack->count ? stack->frames : event->frames,
                             &stack->mounted, class_name, extra, size);
    wake_threads_if_needed(capture, stack);
    return is_queued;
}

void capture_submit(struct capture *capture, const struct sample *sample,
                    const struct walk_result *stack) {
    struct sample completed = *sample;
    completed.frame_count = stack->count;
    completed.vm_tag = stack->vm_tag;
    completed.walk_counter = stack->method;
    completed.flaw = stack->flaw;
    if (enqueue(capture, &completed, stack->frames, &stack->mounted, NULL, NULL, 0) &&
        sample->weight) {
        health_add(HEALTH_samples, 1);
        health_add(stack->method, 1);
        if (stack->flaw != MARKER_NONE)
            health_add(sample_flaw_counter(stack->flaw), 1);
    }
    wake_threads_if_needed(capture, stack);
}

struct context capture_context(const struct thread *thread, int64_t mounted) {
    if (context_table_count == 0)
        return (struct context){0};
    uintptr_t java_thread = thread->java_thread;
    /* From JDK 24 on, the JavaThread holds the id of the current thread, virtual or not. That needs
     * no read of the heap, and so works during a collection too. */
    if (java_thread && layout_has(vm.thread_current_id))
        mounted = (int64_t)safe_fetch(java_thread + vm.thread_current_id);
    return context_read(thread->tid, mounted ? mounted : java_thread ? thread->number : 0);
}

/* What one signal stands for. */
struct signal_reading {
    int64_t time;   /* CPU time; 0 if the signal is not from one of the thread's own timers. */
    bool is_uneven; /* It came at a tick, and ticks favour some of the thread's code. */
    bool ends_preemption;
};

/* If the tick that made the timer expire also preempted the thread, the signal arrives as the
 * thread resumes, before it has run any code of its own. */
static bool ends_preemption(const struct thread *thread, int64_t cpu) {
    const int64_t time_to_resume = 50 * MICROSECOND;
    int64_t preempted_at = thread->preempted_at;
    return preempted_at && cpu - preempted_at < time_to_resume;
}

static struct signal_reading read_signal(const struct capture *capture, struct thread *thread,
                                         const siginfo_t *info, int64_t cpu) {
    struct cpu_meter *meter = &thread->meter;
    struct signal_reading reading = {0};
    int64_t perf_step = thread->perf_step;
    bool is_perf = perf_step && (info->si_code == POLL_IN || info->si_code == SI_SIGIO) &&
                   info->si_fd == thread->perf_descriptor;
    if (!is_perf && (info->si_code != SI_TIMER || info->si_value.sival_ptr != thread))
        return reading;
    bool is_new_step = perf_step && (!meter->with_perf || meter->step != perf_step);
    if (is_perf && !is_new_step)
        return (struct signal_reading){.time = cpu_meter_perf(meter)};
    reading.ends_preemption = !is_perf && ends_preemption(thread, cpu);
    if (is_new_step) {
        reading.time = cpu_meter_add_perf(meter, perf_step, cpu, now_kernel_ticks(0));
    } else if (perf_step) {
        reading.time = cpu_meter_kernel_time(meter, &capture->timing, cpu, now_kernel_ticks(0));
    } else {
        enum tick_verdict ticks = thread->ticks;
        reading.time = cpu_meter_timer(meter, cpu);
        reading.is_uneven =
            ticks == TICKS_UNEVEN || (ticks == TICKS_UNJUDGED && capture->are_young_threads_uneven);
    }
    return reading;
}

/* Each slot is claimed while its walker is replaced. Slots beyond the new count stay claimed,
 * because a signal handler may have read the old count. */
void capture_set_walkers(struct capture *capture, uint8_t *memory, size_t size, unsigned count,
                         unsigned depth) {
    unsigned old_count = capture->walker_count;
    for (unsigned i = 0; i < old_count || i < count; i++) {
        struct capture_walker *slot = &capture->walkers[i];
        while (i < old_count && atomic_exchange_explicit(&slot->busy, true, memory_order_acquire))
            sched_yield();
        if (i >= count)
            continue;
        slot->walker = walker_init(memory + i * size, depth);
        slot->stack_top = memory + (i + 1) * size;
        capture_release_walker(slot);
    }
    capture->walker_count = count;
}

/* Takes the lowest free slot, whose memory is the most likely to be mapped and in the cache. */
struct capture_walker *capture_claim_walker(struct capture *capture) {
    for (unsigned i = 0; i < capture->walker_count; i++)
        if (!atomic_exchange_explicit(&capture->walkers[i].busy, true, memory_order_acquire))
            return &capture->walkers[i];
    health_add(HEALTH_droppedBusy, 1);
    return NULL;
}

/* The walk can fault, and a fault whose signal is blocked ends the process. The kernel restores the
 * mask when the handler returns. */
static void allow_faults(const ucontext_t *context) {
    if (sigismember(&context->uc_sigmask, SIGSEGV) || sigismember(&context->uc_sigmask, SIGBUS)) {
        sigset_t faults;
        sigemptyset(&faults);
        sigaddset(&faults, SIGSEGV);
        sigaddset(&faults, SIGBUS);
        pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
    }
}

static uintptr_t own_java_thread(const struct thread *thread) {
    uintptr_t java_thread = thread->java_thread;
    return java_thread && java_thread_is_current(java_thread) ? java_thread : 0;
}

/* This function and needs_spare_stack run before the walk calls fault_guard_install, for which the
 * thread's stack may have no room. So they read only memory that cannot fault: the running code and
 * the calling thread's own JavaThread. */
static enum activity activity_of(const struct thread *thread, const ucontext_t *context) {
    enum vm_tag tag = walk_tag(arch_position(context).pc, own_java_thread(thread));
    return tag == VM_NATIVE || tag == VM_RUNTIME ? ACTIVITY_NATIVE : ACTIVITY_JAVA;
}

struct walk_job {
    struct capture *capture;
    struct thread *thread;
    struct sample *sample;
    enum activity activity;
    const ucontext_t *context;
    struct walker *walker;
};

/* If a safepoint is waiting for the thread, the sample is also one of a late thread. The others
 * wait while it lacks a CPU too, so it weighs the time since the last such sample. */
static void submit_if_late(struct capture *capture, struct thread *thread,
                           const struct sample *sample, const struct walk_result *stack) {
    uint32_t safepoint = safepoint_counters_awaits(own_java_thread(thread), sample->time);
    if (!safepoint || !sample->weight)
        return;
    struct sample late = *sample;
    late.source = SOURCE_safepoint;
    late.number = safepoint;
    if (thread->late_for == safepoint)
        late.weight = max_i64(late.weight, sample->time - thread->late_at);
    thread->late_for = safepoint;
    thread->late_at = sample->time;
    capture_submit_event(capture, &late, stack, NULL);
}

static void walk_and_submit(void *argument) {
    const struct walk_job *job = argument;
    struct thread *thread = job->thread;
    struct sample *sample = job->sample;
    struct walk_result stack = walk_interrupted(job->walker, own_java_thread(thread), job->context);
    if (sample->weight &&
        cpu_meter_note_walk(&thread->meter, job->activity, sample->weight, now() - sample->time))
        job->capture->has_throttled = true;
    if (!thread->object) {
        char name[OS_NAME_SIZE] = "";
        prctl(PR_GET_NAME, name);
        proc_task_restore_name(name);
        threads_set_os_name(thread, name);
    }
    sample->context = capture_context(thread, stack.mounted.id);
    capture_observer *observe = observer;
    if (observe)
        observe(job->capture, sample, &stack);
    if (sample->source == SOURCE_time) {
        capture_submit(job->capture, sample, &stack);
        submit_if_late(job->capture, thread, sample, &stack);
    }
}

/* The handler was entered on the alternate signal stack, and has switched to the walker's stack.
 * The kernel now takes the alternate stack for unused, and would put the signal frame of a fault
 * over the handler's own. So the alternate stack is disabled during the walk. */
static void walk_off_signal_stack(void *argument) {
    stack_t signal_stack;
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &signal_stack);
    walk_and_submit(argument);
    sigaltstack(&signal_stack, NULL);
}

/* Whether the walk must run on the walker's stack. Only a Java thread's stack has a known end, so
 * any other thread always switches. */
static bool needs_spare_stack(const struct thread *thread) {
    uintptr_t java_thread = own_java_thread(thread), sp = (uintptr_t)__builtin_frame_address(0);
    return !java_thread || sp > java_thread_stack_high(java_thread) ||
           sp < java_thread_stack_low(java_thread) + JVM_GUARD_ZONES + CAPTURE_STACK_SIZE;
}

static void take_sample(struct capture *capture, struct thread *thread, struct sample *sample,
                        enum activity activity, const ucontext_t *context) {
    struct capture_walker *slot = capture_claim_walker(capture);
    if (!slot)
        return;
    struct walk_job job = {capture, thread, sample, activity, context, slot->walker};
    if (context->uc_stack.ss_size)
        arch_call_on_stack(walk_off_signal_stack, &job, slot->stack_top);
    else if (needs_spare_stack(thread))
        arch_call_on_stack(walk_and_submit, &job, slot->stack_top);
    else
        walk_and_submit(&job);
    capture_release_walker(slot);
}

static void charge_cpu_time(struct capture *capture, struct thread *thread, struct sample *sample,
                            int64_t time, const ucontext_t *context) {
    enum activity activity = activity_of(thread, context);
    int64_t due = time > 0 ? cpu_meter_charge(&thread->meter, &capture->timing, activity, time) : 0;
    sample->weight = due > 0 ? cpu_meter_throttle(&thread->meter, activity, due) : 0;
    if (due > 0 && !sample->weight)
        health_add(HEALTH_thinned, 1);
    if (sample->weight > 0 || sample->ends_preemption)
        take_sample(capture, thread, sample, activity, context);
}

static void handle(struct capture *capture, struct thread *thread, const siginfo_t *info,
                   const ucontext_t *context, int64_t entered) {
    int64_t cpu = now_cpu(0); /* First, since the kernel may preempt the thread in this call. */
    struct sample sample = {.time = now(), .thread = threads_index(thread), .state = STATE_RUNNING};
    struct signal_reading reading = read_signal(capture, thread, info, cpu);
    sample.is_uneven = reading.is_uneven;
    sample.ends_preemption = reading.ends_preemption;
    if (reading.time > 0 || reading.ends_preemption) {
        allow_faults(context);
        charge_cpu_time(capture, thread, &sample, reading.time, context);
    }
    /* The wall clock is cheaper to read, and as good unless the thread was preempted. */
    const int64_t may_hold_preemption = 50 * MICROSECOND;
    int64_t elapsed = now() - entered;
    health_add(HEALTH_handlerTime, elapsed < may_hold_preemption ? elapsed : now_cpu(0) - cpu);
}

static void sample_for_observer(struct capture *capture, struct thread *thread,
                                const ucontext_t *context) {
    struct sample sample = {.time = now(), .thread = threads_index(thread), .source = SOURCE_blame};
    allow_faults(context);
    take_sample(capture, thread, &sample, ACTIVITY_JAVA, context);
    health_add(HEALTH_handlerTime, now() - sample.time);
}

void capture_handler(int signal, siginfo_t *info, void *context) {
    (void)signal;
    int saved_errno = errno;
    struct capture *capture = capture_enter();
    int64_t entered = capture ? now() : 0;
    struct thread *thread = capture ? threads_find((pid_t)syscall(SYS_gettid)) : NULL;
    if (thread) {
        thread->is_in_handler =
            /* Before has_timer is read. timers_disarm clears has_timer and then reads this flag. */
            true;
        if (info->si_code == SI_TIMER && info->si_value.sival_ptr == capture)
            sample_for_observer(capture, thread, context);
        else if (thread->has_timer)
            handle(capture, thread, info, context, entered);
        atomic_store_explicit(&thread->is_in_handler, false, memory_order_release);
    }
    capture_leave();
    errno = saved_errno;
}
