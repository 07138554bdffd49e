/* Starts the agent's own threads. */
#pragma once
#include "common/error.h"
#include <pthread.h>

/* The thread blocks every signal but faults, so that none meant for the application lands on it.
 * `name` has at most 15 characters. */
bool background_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg,
                      struct error *err);

/* Lets the calling thread be sampled, by a signal that nobody else sends. *allowed is the signal of
 * its last call, and starts as 0. */
void background_allow_signal(int signal, int *allowed);
