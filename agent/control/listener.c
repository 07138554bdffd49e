#include "agent/control/listener.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/control/requests.h"
#include "common/control.h"
#include "common/hash.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    BACKLOG = 16,
    NAMES_TO_TRY = 8,
    TIMEOUT_SECONDS = 2,
    RETRY_MILLIS = 100,
    CHECK_MILLIS = 1000
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    bool has_thread;
    int fd;                /* A replacement socket gets the same descriptor number. */
    char folder[PATH_MAX]; /* Empty while it is closed. */
    struct sockaddr_un address;
    struct stat file;
} listener;

static bool has_file(void) {
    struct stat found;
    return listener.folder[0] && lstat(listener.address.sun_path, &found) == 0 &&
           found.st_dev == listener.file.st_dev && found.st_ino == listener.file.st_ino;
}

/* bind follows no link and replaces no file, so a name that someone else has taken is skipped. */
static bool bind_in(int fd, const char *folder, struct sockaddr_un *address) {
    char suffix[16] = "";
    for (int i = 0; i < NAMES_TO_TRY; i++) {
        errno = ENAMETOOLONG;
        if (snprintf(address->sun_path, sizeof address->sun_path, "%s/" CONTROL_PREFIX "%d%s",
                     folder, (int)getpid(), suffix) >= (int)sizeof address->sun_path)
            return false;
        if (bind(fd, (struct sockaddr *)address, sizeof *address) == 0)
            return true;
        if (errno != EADDRINUSE)
            return false;
        snprintf(suffix, sizeof suffix, "-%u",
                 (unsigned)hash_word(0, (uint64_t)now()) % 1000000000U);
    }
    return false;
}

/* Creates the socket, replacing any previous one. fchmod comes before bind, since the file gets the
 * mode that the socket has when it is bound. */
static bool create(const char *folder) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;
    bool is_bound = fchmod(fd, S_IRUSR | S_IWUSR) == 0 && bind_in(fd, folder, &address);
    bool is_made = is_bound && listen(fd, BACKLOG) == 0 &&
                   (!listener.has_thread || dup3(fd, listener.fd, O_CLOEXEC) >= 0);
    int cause = errno;
    if (is_made) {
        listener.address = address;
        lstat(address.sun_path, &listener.file);
    } else if (is_bound) {
        unlink(address.sun_path);
    }
    if (is_made && !listener.has_thread)
        listener.fd = fd;
    else
        close(fd);
    errno = cause;
    return is_made;
}

/* A cleaner of temporary files also removes the folders that it has emptied. */
static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    mkdir(path, S_IRWXU);
}

static void restore_if_removed(void) {
    pthread_mutex_lock(&lock);
    if (listener.folder[0] && !has_file() && !create(listener.folder) && errno == ENOENT) {
        make_folders(listener.folder);
        create(listener.folder);
    }
    pthread_mutex_unlock(&lock);
}

static void answer(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        (peer.uid == geteuid() || peer.uid == 0))
        requests_answer(connection);
    else
        requests_refuse(connection, "only the JVM's user and root may control the profiler");
}

static void *serve(void *number) {
    int fd = (int)(intptr_t)number;
    for (;;) {
        int connection = -1;
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, CHECK_MILLIS) <= 0) {
            restore_if_removed();
        } else if ((connection = accept4(fd, NULL, NULL, SOCK_CLOEXEC)) < 0) {
            poll(NULL, 0, RETRY_MILLIS);
        } else {
            answer(connection);
        }
        agent_thread_count_time();
    }
    return NULL;
}

static bool refuse_folder(const char *folder, struct error *err) {
    int cause = errno;
    error_set(err,
              "control=%s: cannot make a socket there: %s; name a folder with a short path that "
              "this user can write to, or use control=off",
              folder, strerror(cause));
    return error_name_path_option(err, "control", cause);
}

static bool open_in(const char *folder, struct error *err) {
    char absolute[PATH_MAX];
    if (has_file())
        return true;
    if (!realpath(folder, absolute) || !create(absolute))
        return refuse_folder(folder, err);
    memcpy(listener.folder, absolute, sizeof absolute);
    listener.has_thread =
        listener.has_thread || agent_thread_start(NULL, TABLE_PRIVATE, "sampler-control", serve,
                                                  (void *)(intptr_t)listener.fd, err);
    if (!listener.has_thread) {
        unlink(listener.address.sun_path);
        close(listener.fd);
        listener.folder[0] = '\0';
    }
    return listener.has_thread;
}

struct open_request {
    const char *folder;
    struct error *err;
    bool is_open;
};

static void open_privately(void *argument) {
    struct open_request *request = argument;
    pthread_mutex_lock(&lock);
    request->is_open = open_in(request->folder, request->err);
    pthread_mutex_unlock(&lock);
}

bool listener_open(const char *folder, struct error *err) {
    struct open_request request = {folder, err, false};
    return agent_thread_call_private(open_privately, &request, err) && request.is_open;
}

void listener_close(void) {
    pthread_mutex_lock(&lock);
    if (has_file())
        unlink(listener.address.sun_path);
    listener.folder[0] = '\0';
    pthread_mutex_unlock(&lock);
}
