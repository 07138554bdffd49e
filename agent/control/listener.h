/* The control socket, and the thread that answers it. docs/control.md describes both. */
#pragma once
#include "common/error.h"

/* One thread at a time. Opens the socket in that folder, unless the one that is open can still be
 * reached. */
bool listener_open(const char *folder, struct error *err);

/* Removes the socket, if there is one. */
void listener_close(void);
