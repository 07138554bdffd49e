#include "agent/sampling/socket_target.h"

#include "agent/base/agent_thread.h"
#include "agent/base/kernel_file.h"
#include <arpa/inet.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

struct address {
    struct sockaddr_storage storage; /* Zeros beyond `size`, which is 0 if there is no address. */
    socklen_t size;
};

struct facts {
    int fd, type, is_listening, reuses_address;
    struct address local, peer;
};

/* An address as text. */
struct endpoint {
    char host[sizeof(struct sockaddr_un) + 8]; /* Or the path of a Unix socket. May be empty. */
    unsigned port;
};

static struct { unsigned long lowest, highest; } ephemeral = {32768, 60999};

static void read_ephemeral_ports(void *unused) {
    struct buffer text = {0};
    char *rest = kernel_file_read(&text, NULL, "/proc/sys/net/ipv4/ip_local_port_range");
    (void)unused;
    if (*rest) {
        ephemeral.lowest = strtoul(rest, &rest, 10);
        ephemeral.highest = strtoul(rest, NULL, 10);
    }
    buffer_free(&text);
}

static void find_ephemeral_ports(void) {
    agent_thread_call_private(read_ephemeral_ports, NULL, &(struct error){0});
}

static bool is_ephemeral(unsigned port) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_ephemeral_ports);
    return port >= ephemeral.lowest && port <= ephemeral.highest;
}

static int read_option(int fd, int option) {
    int value = 0;
    getsockopt(fd, SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
    return value;
}

static void read_facts(void *argument) {
    struct facts *facts = argument;
    struct address *local = &facts->local, *peer = &facts->peer;
    local->size = peer->size = sizeof local->storage;
    if (getsockname(facts->fd, (struct sockaddr *)&local->storage, &local->size) != 0) {
        local->size = peer->size = 0;
        return;
    }
    facts->type = read_option(facts->fd, SO_TYPE);
    facts->is_listening = read_option(facts->fd, SO_ACCEPTCONN);
    facts->reuses_address = read_option(facts->fd, SO_REUSEADDR);
    /* Unlike getpeername, SO_PEERNAME answers while TCP connects. But it needs the exact size. */
    bool is_unix = local->storage.ss_family == AF_UNIX;
    peer->size = is_unix ? peer->size : local->size;
    if (is_unix ? getpeername(facts->fd, (struct sockaddr *)&peer->storage, &peer->size)
                : getsockopt(facts->fd, SOL_SOCKET, SO_PEERNAME, &peer->storage, &peer->size))
        *peer = (struct address){0};
}

static struct endpoint endpoint_of_inet6(const struct sockaddr_in6 *address) {
    enum { MAPPED_OFFSET = 12 };
    struct endpoint endpoint = {.port = ntohs(address->sin6_port)};
    char host[INET6_ADDRSTRLEN];
    if (IN6_IS_ADDR_V4MAPPED(&address->sin6_addr))
        inet_ntop(AF_INET, address->sin6_addr.s6_addr + MAPPED_OFFSET, endpoint.host,
                  sizeof endpoint.host);
    else if (inet_ntop(AF_INET6, &address->sin6_addr, host, sizeof host))
        snprintf(endpoint.host, sizeof endpoint.host, "[%s]", host);
    return endpoint;
}

static struct endpoint endpoint_of(const struct address *address) {
    struct endpoint endpoint = {0};
    if (address->storage.ss_family == AF_INET6)
        return endpoint_of_inet6((const struct sockaddr_in6 *)&address->storage);
    if (address->storage.ss_family == AF_INET) {
        const struct sockaddr_in *inet = (const struct sockaddr_in *)&address->storage;
        inet_ntop(AF_INET, &inet->sin_addr, endpoint.host, sizeof endpoint.host);
        endpoint.port = ntohs(inet->sin_port);
    } else if (address->storage.ss_family == AF_UNIX && address->size > sizeof(sa_family_t)) {
        const char *path = ((const struct sockaddr_un *)&address->storage)->sun_path;
        bool is_abstract = !*path;
        snprintf(endpoint.host, sizeof endpoint.host, "%s%.*s", is_abstract ? "@" : "",
                 (int)sizeof((struct sockaddr_un *)NULL)->sun_path - is_abstract,
                 path + is_abstract);
    }
    return endpoint;
}

/* No call tells whether a connection was accepted. Of three signs, each of which can mislead, two
 * decide. The third is that listeners set SO_REUSEADDR, and pass it on. */
static bool was_accepted(const struct facts *facts, unsigned local_port, unsigned peer_port) {
    return !is_ephemeral(local_port) + is_ephemeral(peer_port) + (facts->reuses_address != 0) >= 2;
}

/* A client's port would make a new target of each connection, so the server's stands for it. */
static struct socket_target describe(const struct facts *facts) {
    struct endpoint local = endpoint_of(&facts->local), peer = endpoint_of(&facts->peer);
    bool is_stream = facts->type != SOCK_DGRAM;
    const char *protocol = is_stream ? "" : "udp ";
    struct socket_target target = {.is_final =
                                       is_stream && (facts->peer.size || facts->is_listening)};
    if (!local.port && !peer.port) {
        if (*peer.host || *local.host)
            snprintf(target.name, sizeof target.name, "%sunix:%s", *peer.host ? "" : "clients of ",
                     *peer.host ? peer.host : local.host);
    } else if (!peer.port) {
        if (facts->is_listening || !is_stream)
            snprintf(target.name, sizeof target.name, "%sport %u", protocol, local.port);
        if (!is_stream && is_ephemeral(local.port))
            snprintf(target.group, sizeof target.group, "udp ports");
    } else if (is_stream && was_accepted(facts, local.port, peer.port)) {
        snprintf(target.name, sizeof target.name, "client %s of port %u", peer.host, local.port);
        snprintf(target.group, sizeof target.group, "clients of port %u", local.port);
    } else {
        snprintf(target.name, sizeof target.name, "%s%s:%u", protocol, peer.host, peer.port);
    }
    return target;
}

struct socket_target socket_target_read(int fd) {
    struct facts facts = {.fd = fd};
    agent_thread_call_shared(read_facts, &facts, &(struct error){0});
    return describe(&facts);
}

struct socket_target socket_target_of_address(const struct sockaddr_storage *address, size_t size) {
    struct endpoint peer = endpoint_of(&(struct address){*address, (socklen_t)size});
    struct socket_target target = {0};
    if (peer.port)
        snprintf(target.name, sizeof target.name, "%s:%u", peer.host, peer.port);
    else if (address->ss_family == AF_UNIX && *peer.host)
        snprintf(target.name, sizeof target.name, "unix:%s", peer.host);
    return target;
}
