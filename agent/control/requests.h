/* Carries out what the tool asks for. docs/control.md lists the requests. On a thread with the
 * private descriptor table. Each function takes over the connection, and closes it in the end. */
#pragma once

/* Reads one request. One that may have to wait goes on in a thread of its own. */
void requests_answer(int connection);

void requests_refuse(int connection, const char *reason);
