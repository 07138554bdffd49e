/* The histograms of the methods that are timed, by the methods' numbers. A method has one for each
 * CPU, made as calls need it, so threads do not contend and their number does not matter.
 *
 * Never in a signal handler. Nothing is ever unmapped, since a frame of rewritten code can go on
 * running after a recording. */
#pragma once
#include "common/histogram.h"

enum { CALL_TIMES_MAX_METHODS = 1 << 18 };

/* The calls of one method that have ended in some time. */
struct call_times {
    uint64_t calls, thrown, nanos, longest;
    struct buffer histogram; /* Lacks the calls for whose bucket there was no memory. */
};

void call_times_add(struct call_times *sum, const struct call_times *more);

/* For the threads that run the methods, with any number. call_times_enter returns 0 unless the
 * method is being timed. call_times_leave takes its result, and returns the call's nanoseconds, or
 * 0 if the call is not timed. */
int64_t call_times_enter(uint32_t number);
int64_t call_times_leave(uint32_t number, int64_t start, bool has_thrown);

/* A call that has to wait for its method's monitor is entered twice. First comes call_times_enter,
 * as the wait begins. The thread that gets the monitor passes that result to this function, and its
 * next call_times_enter for the method then goes on with the same call. */
void call_times_end_wait(uint32_t number, int64_t start);

/* The rest are for one thread at a time. */

/* Sets how many bytes the histograms may take. Over half of that, CPUs share them. The first call
 * comes before the rest, and reads /sys. */
void call_times_allow(size_t bytes);

/* Makes room for that many methods in all. Returns false when out of memory. */
bool call_times_extend(uint32_t methods);

/* The bytes that each method takes before it has run. */
size_t call_times_size_of_method(void);

/* Any thread. The bytes that the histograms take. */
size_t call_times_memory(void);

/* Times the method's calls that begin from now on, or none. */
void call_times_switch(uint32_t number, bool is_on);

/* Moves the calls that have ended to *times. Returns how many have begun since the last drain. */
uint64_t call_times_drain(uint32_t number, struct call_times *times);

/* Gives up the histograms of a method that has been off for a while, dropping what they hold. */
void call_times_release(uint32_t number);
