/* Carries out what the tool asks for. docs/control.md lists the requests. On a thread with the
 * private descriptor table. Each function takes over the connection, and closes it in the end. */
#pragma once

/* Reads and serves one request. A request that can block runs on a thread of its own. */
void requests_answer(int connection);

void requests_refuse(int connection, const char *reason);
