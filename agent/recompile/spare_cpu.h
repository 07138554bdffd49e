/* How much CPU the process uses, and how much more it could have. For one thread, which has the
 * private descriptor table. */
#pragma once
#include <stdint.h>

/* Each is a number of CPUs. */
struct cpu_load {
    double used;  /* By this process. */
    double spare; /* Idle, allowed to this process, and within its quota. 0 if unknown. */
    double quota; /* The lowest of its control groups; INFINITY if there is none. */
};

/* The means since the last call. If that was over two seconds ago, only `quota` is above 0. */
struct cpu_load spare_cpu_measure(void);
