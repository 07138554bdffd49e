#include "agent/probes/heap_sampler.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/probes/live.h"
#include "agent/probes/throttle.h"
#include <math.h>

enum { SAMPLES_PER_CHECK = 64, HISTORY_LENGTH = 256, FIRST_UNBIASED_JAVA = 25 };
/* An object of this size may not fit its TLAB, which is what biases the sampler. */
enum { LARGE_OBJECT = 8 << 10, LARGE_SAMPLES_PER_CHECK = 2 };
enum { JVM_DEFAULT_INTERVAL = 512 << 10 }; /* By the JVMTI specification. */

/* The interval is raised, up to `interval`, while a thread gets less than `cpu_per_sample` of CPU
 * time between heap samples. A sample takes 0.3 to 1 us, most of it inside the JVM, where the agent
 * cannot time it. Before JDK 25 the sampler's bias grows with the interval, so there a higher cost
 * is accepted. An optional `alloc` must cost much less, but not at the price of more bias. `live`
 * needs samples of a leak, which is a small part of what is allocated. */
static const struct limits {
    int64_t cpu_per_sample, interval;
} biased = {4 * MICROSECOND, 32 << 10}, unbiased = {16 * MICROSECOND, 512 << 10},
  with_live = {16 * MICROSECOND, 64 << 10}, optional_biased = {250 * MICROSECOND, 2 << 20},
  optional_unbiased = {500 * MICROSECOND, 8 << 20};

/* So many samples, some 10 ms of work, may come too fast before the interval is raised, unless
 * `alloc` is optional. A second without any earns them again. */
enum { BURST_SAMPLES = 16384 };

#define LOWERING_DELAY (250 * MILLISECOND)

static _Atomic int64_t min_interval, interval;
/* When a thread last had so many samples that half the interval would have been too costly. */
static _Atomic int64_t needed_at;
static _Atomic int64_t burst_samples;

/* Held while the interval is changed, which can wait for a GC pause. A thread that finds the flag
 * set skips its change instead of waiting. */
static atomic_flag is_changing = ATOMIC_FLAG_INIT;
static struct change { _Atomic int64_t time, interval; } changes[HISTORY_LENGTH];
static atomic_uint change_count;

static _Thread_local struct {
    int64_t interval; /* With which the JVM drew the distance to this thread's next sample. */
    int64_t cpu;      /* The thread's CPU clock at the last check. */
    unsigned samples, large_samples; /* The latter since the last check. */
    uintptr_t last_top, last_size;
} self;

static void change_to(int64_t wanted) {
    if (atomic_flag_test_and_set(&is_changing))
        return;
    if ((*jvm.ti)->SetHeapSamplingInterval(jvm.ti, (jint)wanted) == JVMTI_ERROR_NONE) {
        interval = wanted;
        struct change *change = &changes[change_count % HISTORY_LENGTH];
        change->interval = wanted;
        change->time = needed_at = now();
        change_count++;
    }
    atomic_flag_clear(&is_changing);
}

/* Before JDK 25, the JVM credits up to an interval of bytes to the wrong site whenever an object
 * does not fit its thread's TLAB (JDK-8356372). To keep that error small, such a JVM samples at an
 * eighth of the interval, and the agent drops the extra samples. */
void heap_sampler_set(int64_t wanted) {
    min_interval = vm.java_version < FIRST_UNBIASED_JAVA ? wanted / 8 : wanted;
    change_to(min_interval); /* If this is skipped, adjust_interval gets there. */
}

void heap_sampler_reset(void) {
    min_interval = JVM_DEFAULT_INTERVAL;
    change_to(JVM_DEFAULT_INTERVAL);
}

/* Returns the interval that was set when the calling thread started, since the JVM draws the
 * distance to a thread's first sample when it creates the thread. */
static int64_t first_interval(void) {
    const struct thread *thread = capture_enter() ? threads_find(current_thread_tid()) : NULL;
    int64_t started = thread ? thread->started.time : 0;
    capture_leave();
    unsigned count = change_count;
    for (unsigned back = 1; back <= count && back < HISTORY_LENGTH; back++) {
        const struct change *change = &changes[(count - back) % HISTORY_LENGTH];
        if (change->time <= started)
            return change->interval;
    }
    return min_interval;
}

static struct limits current_limits(int64_t time) {
    static _Atomic int64_t large_seen_at;
    bool is_optional = throttle_is_optional(SOURCE_alloc);
    if (vm.java_version >= FIRST_UNBIASED_JAVA)
        return is_optional ? optional_unbiased : live_is_on() ? with_live : unbiased;
    if (self.large_samples >= LARGE_SAMPLES_PER_CHECK)
        large_seen_at = time;
    self.large_samples = 0;
    return is_optional && time - large_seen_at > SECOND ? optional_biased : biased;
}

static void adjust_interval(int64_t drawn_with, int64_t time) {
    int64_t current = interval, wanted = current;
    if (++self.samples % SAMPLES_PER_CHECK == 0) {
        struct limits limits = current_limits(time);
        int64_t cpu = now_cpu(0), cpu_per_sample = (cpu - self.cpu) / SAMPLES_PER_CHECK;
        self.cpu = cpu;
        if (time - needed_at > SECOND)
            burst_samples = 0;
        if (cpu_per_sample < 2 * limits.cpu_per_sample)
            needed_at = time;
        if (cpu_per_sample < limits.cpu_per_sample &&
            (atomic_fetch_add(&burst_samples, SAMPLES_PER_CHECK) >= BURST_SAMPLES ||
             throttle_is_optional(SOURCE_alloc)))
            wanted = max_i64(current, min_i64(drawn_with * 2, limits.interval));
    }
    if (time - needed_at > LOWERING_DELAY)
        wanted = current / 2;
    wanted = max_i64(wanted, min_interval);
    if (wanted != current)
        change_to(wanted);
}

/* The distances between samples are exponentially distributed. */
double heap_sampler_chance(int64_t size, int64_t mean) {
    return -expm1(-(double)size / (double)mean);
}

/* The probability that no sample comes within `bytes` after the previous one. JDK 11 subtracts the
 * size of the previously sampled object from the next distance, if the distance is the larger. */
static double survival(double bytes, double last_size, double mean) {
    return exp(-(bytes + last_size) / mean) + fmax(exp(-bytes / mean) - exp(-last_size / mean), 0);
}

static double chance_in_jdk_11(int64_t size, int64_t mean) {
    uintptr_t top = safe_fetch(java_thread_current() + vm.thread_buffer + vm.buffer_top);
    uintptr_t gap = top - self.last_top - (uintptr_t)size, previous_size = self.last_size;
    double x = (double)size / (double)mean;
    bool is_outside = top == self.last_top;
    self.last_top = top;
    self.last_size = (uintptr_t)size;
    /* The object lies outside the TLAB, so the gap is unknown. This approximation fits a run of
     * objects of one size. */
    if (is_outside)
        return heap_sampler_chance(size, mean) * (1 + 0.53 * x * exp(-x));
    if (gap >= previous_size || gap >= (uintptr_t)mean * 16)
        return heap_sampler_chance(size, mean);
    return 1 - survival((double)gap + (double)size, (double)previous_size, (double)mean) /
                   survival((double)gap, (double)previous_size, (double)mean);
}

/* The JVM has just drawn the distance to this thread's next sample, with the current interval.
 * Changing the interval afterwards does not affect that distance. */
double heap_sampler_note_sample(int64_t size, int64_t time) {
    int64_t next = interval, drawn_with = self.interval ? self.interval : first_interval();
    self.interval = next;
    double chance = vm.java_version > 11 ? heap_sampler_chance(size, drawn_with)
                                         : chance_in_jdk_11(size, drawn_with);
    self.large_samples += size >= LARGE_OBJECT;
    adjust_interval(drawn_with, time);
    return chance;
}
