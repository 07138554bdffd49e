/* The lines of `top` about what holds threads up: a deadlock, what limits the JVM's CPU time,
 * pinning, and the system calls in which they are blocked. */
#pragma once
#include "cli/client/top/table.h"

/* Empty unless threads are deadlocked. */
struct top_line top_system_deadlock(const struct top_table *table);

/* Empty unless a quota throttles the JVM, or others keep the machine busy. */
struct top_line top_system_cpu(const struct top_table *table);

/* Empty unless blocked virtual threads held their carriers. */
struct top_line top_system_pinning(const struct top_table *table);

struct top_line top_system_call_heading(void);
struct top_line top_system_call(const struct top_table *table, size_t row, size_t columns);
