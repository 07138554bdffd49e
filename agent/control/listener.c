#include "agent/control/listener.h"

#include "agent/background.h"
#include "agent/clock/now.h"
#include "agent/control/requests.h"
#include "agent/descriptors.h"
#include "agent/output/claim.h"
#include "common/control.h"
#include "common/hash.h"
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 16, NAMES_TO_TRY = 8, PATIENCE_SECONDS = 2, RETRY_MILLIS = 100 };

static struct {
    bool is_open;
    int fd; /* Its thread closes it. */
    struct sockaddr_un address;
    struct stat socket, file;
} listener;

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* An application can close descriptors that it does not know, and the number is then used again. */
static bool is_still(int fd, const struct stat *socket) {
    struct stat found;
    return fstat(fd, &found) == 0 && is_same(&found, socket);
}

static bool has_file(void) {
    struct stat found;
    return lstat(listener.address.sun_path, &found) == 0 && is_same(&found, &listener.file);
}

static void answer(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        (peer.uid == geteuid() || peer.uid == 0))
        requests_answer(connection);
    else
        requests_refuse(connection, "only the JVM's user and root may control the profiler");
}

/* It waits in poll, since a waiting accept would reserve one of the application's descriptors. */
static void *serve(void *argument) {
    struct pollfd waiting = {(int)(intptr_t)argument, POLLIN, 0};
    struct stat socket;
    fstat(waiting.fd, &socket);
    for (;;) {
        bool is_ready = poll(&waiting, 1, -1) > 0;
        if (!is_still(waiting.fd, &socket))
            return NULL;
        if (is_ready && (waiting.revents & POLLHUP))
            break;
        int connection = claim_above_stdio(accept4(waiting.fd, NULL, NULL, SOCK_CLOEXEC));
        if (connection < 0) {
            poll(NULL, 0, RETRY_MILLIS);
            continue;
        }
        answer(connection);
        close(connection);
    }
    descriptors_forget(waiting.fd);
    close(waiting.fd);
    return NULL;
}

/* bind follows no link and replaces nothing, so a name that someone else took is merely skipped. */
static bool bind_in(int fd, const char *folder) {
    char *path = listener.address.sun_path, suffix[16] = "";
    listener.address.sun_family = AF_UNIX;
    for (int i = 0; i < NAMES_TO_TRY; i++) {
        errno = ENAMETOOLONG;
        if (snprintf(path, sizeof listener.address.sun_path, "%s/" CONTROL_PREFIX "%d%s", folder,
                     (int)getpid(), suffix) >= (int)sizeof listener.address.sun_path)
            return false;
        if (bind(fd, (struct sockaddr *)&listener.address, sizeof listener.address) == 0)
            return true;
        if (errno != EADDRINUSE)
            return false;
        snprintf(suffix, sizeof suffix, "-%u",
                 (unsigned)hash_word(0, (uint64_t)now()) % 1000000000U);
    }
    return false;
}

/* The file gets the mode that the socket has when it is bound. */
static bool create(const char *folder) {
    char absolute[PATH_MAX];
    int fd = realpath(folder, absolute)
                 ? claim_above_stdio(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0))
                 : -1;
    if (fd < 0)
        return false;
    bool is_bound = fchmod(fd, S_IRUSR | S_IWUSR) == 0 && bind_in(fd, absolute);
    if (!is_bound || listen(fd, BACKLOG) != 0) {
        int cause = errno;
        if (is_bound)
            unlink(listener.address.sun_path);
        close(fd);
        errno = cause;
        return false;
    }
    fstat(fd, &listener.socket);
    lstat(listener.address.sun_path, &listener.file);
    listener.fd = descriptors_hold(fd);
    return listener.is_open = true;
}

bool listener_open(const char *folder, struct error *err) {
    if (listener.is_open && has_file() && is_still(listener.fd, &listener.socket))
        return true;
    listener_close();
    if (!create(folder))
        return error_set(
            err,
            "control=%s: cannot make a socket there: %s; name a folder with a short path that this "
            "user can write to, or use control=off",
            folder, strerror(errno));
    pthread_t thread;
    if (!background_start(&thread, "sampler-control", serve, (void *)(intptr_t)listener.fd, err)) {
        listener_close();
        close(listener.fd);
        return false;
    }
    pthread_detach(thread);
    return true;
}

void listener_close(void) {
    if (listener.is_open && has_file())
        unlink(listener.address.sun_path);
    if (listener.is_open && is_still(listener.fd, &listener.socket))
        shutdown(listener.fd, SHUT_RDWR);
    listener.is_open = false;
}
