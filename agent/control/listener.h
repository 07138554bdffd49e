/* The control socket and the thread that answers it; see docs/control.md. Any thread. */
#pragma once
#include "common/error.h"

/* Opens the socket in that folder, unless the current socket's file still exists. From then on, the
 * socket is created again within a second whenever its file is removed. */
bool listener_open(const char *folder, struct error *err);

/* Removes the socket, if there is one. */
void listener_close(void);
