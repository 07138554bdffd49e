/* HotSpot's attach protocol: a socket in the JVM's /tmp, which it opens when it gets SIGQUIT and
 * finds a trigger file. */
#pragma once
#include "cli/attach/mappings.h"

/* Starts the listener of a JVM that readiness_await has passed, if need be, and returns a
 * connection for one request, or -1. */
int listener_connect(struct process *process, const struct mappings *mappings, struct error *err);

struct load_reply {
    bool was_called; /* The library was loaded, and `code` is what Agent_OnAttach returned. */
    long code;
    char text[400]; /* Otherwise, what the JVM said, on one line. Java 8 says nothing. */
};

/* Asks the JVM to load an agent. Fails only if no reply comes. */
bool listener_load(int connection, const char *library, const char *options,
                   struct load_reply *reply, struct error *err);
