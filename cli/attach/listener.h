/* HotSpot's attach protocol. When the JVM gets SIGQUIT and finds a trigger file, it opens a socket
 * in its /tmp. */
#pragma once
#include "cli/attach/mappings.h"

/* Call readiness_await first. Starts the JVM's attach listener if necessary. Returns a connection
 * for one request, or -1. */
int listener_connect(struct process *process, const struct mappings *mappings, struct error *err);

struct load_reply {
    bool was_called; /* The library was loaded, and `code` is what Agent_OnAttach returned. */
    long code;
    char text[400]; /* Otherwise, what the JVM said, on one line. Java 8 says nothing. */
};

/* Asks the JVM to load an agent. Fails only if no reply comes. */
bool listener_load(int connection, const char *library, const char *options,
                   struct load_reply *reply, struct error *err);
