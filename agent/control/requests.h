/* Carries out what the tool asks for. docs/control.md lists the requests. */
#pragma once

/* Reads one request from a connection, and replies. The caller closes the connection. */
void requests_answer(int connection);

void requests_refuse(int connection, const char *reason);
