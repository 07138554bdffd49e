/* Controls the interval of the JVM's heap sampler, which all threads share. Each sample costs its
 * thread a slow allocation and a callback, so the interval is raised while any thread is sampled
 * too often. */
#pragma once
#include <stdint.h>

/* On a Java thread. Sets the interval that serves `alloc=wanted`. */
void heap_sampler_set(int64_t wanted);

/* On a Java thread. Puts the JVM's default back, for another agent that relies on it. */
void heap_sampler_reset(void);

/* Call this first in each SampledObjectAlloc callback; `time` is now(). Returns the probability
 * with which the JVM sampled an object of that size, and adjusts the interval. */
double heap_sampler_note_sample(int64_t size, int64_t time);

/* The probability that an unbiased sampler with the interval `mean` samples an object of that
 * size. */
double heap_sampler_chance(int64_t size, int64_t mean);
