#include "agent/probes/heap_sampler.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include <math.h>

enum { PICKS_PER_CHECK = 64, CHANGES_KEPT = 256, FIRST_UNBIASED_JAVA = 25 };

/* The thread's CPU time that should pass between picks, and how far the interval is raised for
 * that. A pick takes 0.3 to 1 us, most of it in the JVM where we cannot time it. The bias of older
 * JVMs grows with the interval, so there a thread pays more. */
static const struct limits {
    int64_t between, interval;
} biased = {4 * MICROSECOND, 32 << 10}, unbiased = {16 * MICROSECOND, 512 << 10};

#define BEFORE_LOWERING (250 * MILLISECOND)

static _Atomic int64_t least, interval;
static _Atomic int64_t needed_at; /* When a thread last could not have afforded half of it. */

/* The flag's holder changes the interval, and may wait for a pause. Nobody waits for the flag. */
static atomic_flag is_changing = ATOMIC_FLAG_INIT;
static struct change { _Atomic int64_t time, interval; } changes[CHANGES_KEPT];
static atomic_uint change_count;

static _Thread_local struct {
    int64_t interval; /* With which the JVM drew the distance to the next pick. */
    int64_t cpu;      /* At the last check. */
    unsigned picks;
    uintptr_t last_top, last_size;
} self;

static void change_to(int64_t wanted) {
    if (atomic_flag_test_and_set(&is_changing))
        return;
    if ((*jvm.ti)->SetHeapSamplingInterval(jvm.ti, (jint)wanted) == JVMTI_ERROR_NONE) {
        interval = wanted;
        struct change *change = &changes[change_count % CHANGES_KEPT];
        change->interval = wanted;
        change->time = needed_at = now();
        change_count++;
    }
    atomic_flag_clear(&is_changing);
}

/* Before JDK 25, the JVM credits up to an interval of bytes to the wrong site whenever an object
 * does not fit its thread's buffer (JDK-8356372). So it is asked for more samples than are kept. */
void heap_sampler_set(int64_t wanted) {
    least = vm.java_version < FIRST_UNBIASED_JAVA ? wanted / 8 : wanted;
    change_to(least); /* If another thread is at it, the next picks get there. */
}

/* The JVM draws a thread's first distance when it makes the thread. */
static int64_t first_interval(void) {
    const struct thread *thread = capture_enter() ? threads_find(current_thread_tid()) : NULL;
    int64_t started = thread ? thread->started.time : 0;
    capture_leave();
    unsigned count = change_count;
    for (unsigned back = 1; back <= count && back < CHANGES_KEPT; back++) {
        const struct change *change = &changes[(count - back) % CHANGES_KEPT];
        if (change->time <= started)
            return change->interval;
    }
    return least;
}

static void adjust(int64_t drawn_with, int64_t time) {
    int64_t present = interval, wanted = present;
    if (++self.picks % PICKS_PER_CHECK == 0) {
        struct limits limits = vm.java_version < FIRST_UNBIASED_JAVA ? biased : unbiased;
        int64_t cpu = now_cpu(0), between = (cpu - self.cpu) / PICKS_PER_CHECK;
        self.cpu = cpu;
        if (between < 2 * limits.between)
            needed_at = time;
        if (between < limits.between)
            wanted = max_i64(present, min_i64(drawn_with * 2, limits.interval));
    }
    if (time - needed_at > BEFORE_LOWERING)
        wanted = present / 2;
    wanted = max_i64(wanted, least);
    if (wanted != present)
        change_to(wanted);
}

/* The distances between samples are exponential. */
double heap_sampler_chance(int64_t size, int64_t mean) {
    return -expm1(-(double)size / (double)mean);
}

/* The chance that no sample comes within `bytes` after one. JDK 11 takes that object's size off the
 * next distance, if the distance is longer. */
static double survival(double bytes, double last_size, double mean) {
    return exp(-(bytes + last_size) / mean) + fmax(exp(-bytes / mean) - exp(-last_size / mean), 0);
}

static double chance_in_jdk_11(int64_t size, int64_t mean) {
    uintptr_t top = safe_fetch(java_thread_current() + vm.thread_buffer + vm.buffer_top);
    uintptr_t gap = top - self.last_top - (uintptr_t)size, shadow = self.last_size;
    double x = (double)size / (double)mean;
    bool is_outside = top == self.last_top;
    self.last_top = top;
    self.last_size = (uintptr_t)size;
    if (is_outside) /* Of the buffer, where no gap shows. This fits a run of like objects. */
        return heap_sampler_chance(size, mean) * (1 + 0.53 * x * exp(-x));
    if (gap >= shadow || gap >= (uintptr_t)mean * 16)
        return heap_sampler_chance(size, mean);
    return 1 - survival((double)gap + (double)size, (double)shadow, (double)mean) /
                   survival((double)gap, (double)shadow, (double)mean);
}

/* The JVM has just drawn the next distance, and a later change of the interval leaves that alone.
 */
double heap_sampler_note_pick(int64_t size, int64_t time) {
    int64_t next = interval, drawn_with = self.interval ? self.interval : first_interval();
    self.interval = next;
    double chance = vm.java_version > 11 ? heap_sampler_chance(size, drawn_with)
                                         : chance_in_jdk_11(size, drawn_with);
    adjust(drawn_with, time);
    return chance;
}
