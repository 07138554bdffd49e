/* What a thread that is blocked in native code waits for: its system call, the kind of descriptor,
 * and the target, which is the peer's address or the file's path. Any thread, never a signal
 * handler. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DESCRIPTOR_KINDS(X)        \
    X(DESCRIPTOR_NONE, NULL)       \
    X(DESCRIPTOR_SOCKET, "socket") \
    X(DESCRIPTOR_PIPE, "pipe")     \
    X(DESCRIPTOR_FILE, "file")     \
    X(DESCRIPTOR_DEVICE, "device") \
    X(DESCRIPTOR_EPOLL, "epoll")   \
    X(DESCRIPTOR_EVENT, "eventfd") \
    X(DESCRIPTOR_TIMER, "timerfd") \
    X(DESCRIPTOR_WATCH, "inotify") \
    X(DESCRIPTOR_OTHER, "other")   \
    X(DESCRIPTOR_SEVERAL, "several")

#define DESCRIPTOR_AS_ENUM(kind, name) kind,
enum descriptor_kind { DESCRIPTOR_KINDS(DESCRIPTOR_AS_ENUM) };

/* The values of io_wait.call. A system call's is IO_FIRST_CALL plus its number. */
enum {
    IO_CALL_UNKNOWN,
    IO_CALL_HIDDEN,    /* The process is not dumpable, so the kernel does not tell. */
    IO_CALL_NONE,      /* The thread sleeps outside any call, as in a page fault. */
    IO_CALL_UNMOUNTED, /* A virtual thread, for which the JDK's poller makes the call. */
    IO_FIRST_CALL,
};

/* All zeros means that nothing is known. */
struct io_wait {
    uint16_t call;
    uint16_t descriptor : 4; /* enum descriptor_kind */
    uint16_t target : 12;    /* From io_targets_add; 0 for none. */
};

static inline uint32_t io_wait_key(struct io_wait io) {
    return (uint32_t)io.call << 16 | (uint32_t)io.descriptor << 12 | io.target;
}

/* NULL for DESCRIPTOR_NONE. */
const char *io_descriptor_name(enum descriptor_kind kind);

enum { IO_TARGET_LIMIT = 1024, IO_TARGET_SIZE = 256 };

/* Finds or adds a target, and returns its number. A name that is too long keeps its end. `group`,
 * unless NULL, is a name that many targets share. It stands in for a new name once half of the
 * table is used, so that passing files and clients leave room for the rest. When the table is full,
 * all new targets get one number. */
uint16_t io_targets_add(const char *name, const char *group);

/* NULL for 0. Valid until io_targets_forget. */
const char *io_targets_name(uint16_t target);

size_t io_targets_memory(void);

/* At the end of a recording, when no thread has a number any more. */
void io_targets_forget(void);
