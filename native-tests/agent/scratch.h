/* A folder of its own for each test, as its working folder. */
#pragma once
#include "common/buffer.h"
#include "native-tests/testing.h"
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define scratch_test(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

static char scratch[PATH_MAX];

static inline int scratch_enter(void **state) {
    (void)state;
    char name[] = "/tmp/sampler-test-XXXXXX";
    return mkdtemp(name) && realpath(name, scratch) ? chdir(scratch) : -1;
}

static inline int scratch_remove(const char *path, const struct stat *status, int kind,
                                 struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static inline int scratch_leave(void **state) {
    (void)state;
    return chdir("/") || nftw(scratch, scratch_remove, 8, FTW_DEPTH | FTW_PHYS);
}

/* The caller frees it. Zeros follow the end, so that a decoder may look a little past it. */
static inline struct buffer read_whole(const char *path) {
    enum { MARGIN = 128 };
    struct buffer bytes = {0};
    int fd = open(path, O_RDONLY);
    assert_true(fd >= 0);
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    memset(buffer_reserve(&bytes, size + MARGIN) + size, 0, MARGIN);
    assert_int_equal(pread(fd, bytes.data, size, 0), size);
    bytes.size = size;
    close(fd);
    return bytes;
}

/* Overwrites in place, as cp does. */
static inline void write_whole(const char *path, const void *bytes, size_t size) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0755);
    assert_int_equal(write(fd, bytes, size), size);
    close(fd);
}
