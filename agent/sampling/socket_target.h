/* Names the other end of one of the application's sockets. Any thread of the agent, never a signal
 * handler. */
#pragma once
#include "agent/model/io_wait.h"
#include <sys/socket.h>

/* As io_targets_add takes them. */
struct socket_target {
    char name[IO_TARGET_SIZE];  /* Empty if there is nothing to say. */
    char group[IO_TARGET_SIZE]; /* Empty for none. */
    bool is_final;              /* The socket cannot get another target. */
};

/* Asks the kernel on a thread that has the application's descriptors, and waits for that thread.
 * It makes no copy of the descriptor, and changes nothing in the socket. If the number has been
 * reused, it describes another socket or nothing, but touches no file. */
struct socket_target socket_target_read(int fd);

/* The target of a socket that connects to this address. */
struct socket_target socket_target_of_address(const struct sockaddr_storage *address, size_t size);
