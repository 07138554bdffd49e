/* For a thread that samples at moments of its own choice. On a busy CPU, a thread that wakes would
 * run only when another one blocks or has used up its time slice, and so would see mostly such
 * moments. */
#pragma once

/* Asks the kernel to run the calling thread as soon as its sleeps end. That gives it no more CPU
 * time, and works from Linux 6.12 on. Needs the private descriptor table; one thread at a time. */
void prompt_wakeup_request(void);
