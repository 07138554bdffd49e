/* The descriptors that the agent holds for long. A child of fork closes them, whether or not it
 * goes on to exec. Any thread. */
#pragma once

/* Returns fd, which may be below 0. */
int descriptors_hold(int fd);

/* Before it is closed. */
void descriptors_forget(int fd);
