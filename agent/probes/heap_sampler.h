/* The interval of the JVM's heap sampler, which is one for all threads. Each pick costs its thread
 * a slow allocation and a callback, so the interval is raised while some thread is picked too often
 * for its budget. */
#pragma once
#include <stdint.h>

/* On a Java thread. Sets the interval that serves `alloc=wanted`. */
void heap_sampler_set(int64_t wanted);

/* First thing in each SampledObjectAlloc; `time` is now(). Returns the chance that the JVM had of
 * picking that object. */
double heap_sampler_note_pick(int64_t size, int64_t time);

/* That chance at a given interval, in an ideal JVM. */
double heap_sampler_chance(int64_t size, int64_t mean);
