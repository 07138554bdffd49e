/* The names of the system calls in which a thread is likely to wait. Any thread. */
#pragma once
#include <stddef.h>

/* Gives a name such as "futex", or else the number in decimal. */
void system_calls_name(unsigned number, char *out, size_t size);
