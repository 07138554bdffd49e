/* Keeps the agent on the kernel's clocks when a preloaded library, such as libfaketime, shifts or
 * scales time for the application. The agent gives the kernel deadlines and compares CPU clocks, so
 * a faked reading would stall its threads and give samples absurd weights. */
#pragma once

/* Binds this library's imports of the functions that tell or wait for time to the C library's own.
 * Likewise sigaction, which the JDK's libjsig interposes. Call it before any of the agent's threads
 * starts. */
void real_time_bind(void);
