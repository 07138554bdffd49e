/* Starts the agent's own threads. */
#pragma once
#include "common/error.h"
#include <pthread.h>
#include <stdint.h>

/* The thread blocks every signal but faults, so that none meant for the application lands on it.
 * `name` has at most 15 characters. */
bool background_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg,
                      struct error *err);

/* Adds to Health the CPU time that the calling thread has used beyond *counted, and returns that.
 */
int64_t background_count_time(int64_t *counted);

/* Lets the calling thread be sampled, by a signal that nobody else sends. *allowed is the signal of
 * its last call, and starts as 0. */
void background_allow_signal(int signal, int *allowed);
