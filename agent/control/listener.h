/* The control socket, and the thread that answers it. docs/control.md describes both. Any thread.
 */
#pragma once
#include "common/error.h"

/* Opens the socket in that folder, unless the one that is open can still be reached. From then on
 * it is made again within a second whenever its file is removed. */
bool listener_open(const char *folder, struct error *err);

/* Removes the socket, if there is one. */
void listener_close(void);
