/* For a thread that samples at moments of its own choice. On a busy CPU, a thread that wakes would
 * run only when another one blocks or has used up its time slice, and so would see mostly such
 * moments. */
#pragma once
#include <stdint.h>

/* Of one thread. To begin with, all zeros. */
struct lateness {
    int count;
};

/* Takes the delay with which the calling thread has woken. Once that shows a busy machine, asks the
 * kernel to run the thread as soon as its sleeps end. That gives it no more CPU time, and works
 * from Linux 6.12 on. Needs the private descriptor table. */
void prompt_wakeup_note(struct lateness *lateness, int64_t delay);
