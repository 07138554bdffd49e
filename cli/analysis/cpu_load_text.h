/* Puts a JVM's CPU quota and the machine's load into words, for the report, its findings and `top`.
 */
#pragma once
#include "cli/analysis/labels.h"
#include "cli/profile/cpu_load.h"

/* "1 CPU", "0.5 CPUs". */
struct label cpu_load_text_cpus(double cpus);

/* "the JVM used 0.5 of 2 CPUs, and other processes 1.2". `shares` must have some time. */
struct label cpu_load_text_shares(const struct cpu_shares *shares);

/* "0.5 CPUs (50 ms in each 100 ms)". */
struct label cpu_load_text_quota(struct cpu_quota quota);

/* "in 98% of the periods, for 14.2 s summed over the CPUs". */
struct label cpu_load_text_throttling(const struct cpu_load *load);
