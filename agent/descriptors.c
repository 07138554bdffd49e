#include "agent/descriptors.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* The application may have closed one, and have its number for something else. */
static struct held {
    atomic_int fd_plus_one;
    _Atomic dev_t device;
    _Atomic ino_t inode;
} all[64], *const end = all + sizeof all / sizeof *all;

static void close_all(void) {
    struct stat status;
    for (struct held *held = all; held < end; held++) {
        int fd = atomic_exchange(&held->fd_plus_one, 0) - 1;
        if (fd >= 0 && fstat(fd, &status) == 0 && status.st_dev == held->device &&
            status.st_ino == held->inode)
            close(fd);
    }
}

static void follow_forks(void) { pthread_atfork(NULL, NULL, close_all); }

int descriptors_hold(int fd) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return fd;
    pthread_once(&once, follow_forks);
    descriptors_forget(fd);
    for (struct held *held = all; held < end; held++) {
        if (atomic_compare_exchange_strong(&held->fd_plus_one, &(int){0}, fd + 1)) {
            held->device = status.st_dev;
            held->inode = status.st_ino;
            break;
        }
    }
    return fd;
}

void descriptors_forget(int fd) {
    for (struct held *held = all; held < end; held++)
        atomic_compare_exchange_strong(&held->fd_plus_one, &(int){fd + 1}, 0);
}
