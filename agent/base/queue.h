/* Carries records from any number of signal handlers to one thread, without locks. */
#pragma once
#include "agent/arch/arch.h"
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct queue {
    _Alignas(ARCH_CACHE_LINE) _Atomic uint64_t head; /* Bytes ever reserved. */
    _Alignas(ARCH_CACHE_LINE) _Atomic uint64_t tail; /* Bytes ever consumed. */
    _Atomic bool is_closed; /* The consumer sets it to have the queue count as full. */
    uint8_t *bytes;
    size_t capacity;
};

/* `bytes` is zeroed and aligned to 8, and `capacity` is a power of two. The caller owns the
 * bytes. */
void queue_init(struct queue *queue, void *bytes, size_t capacity);

/* Signal-safe. Returns room for a record, which the caller fills and commits at once, or NULL
 * when full: waiting would stall the application. */
void *queue_reserve(struct queue *queue, size_t size);
void queue_commit(void *record);

/* Signal-safe. The bytes in use. */
size_t queue_backlog(const struct queue *queue);

/* Whether a producer that can wait may add to it: it is under half full. The other half stays free
 * for the signal handlers, which cannot. */
bool queue_has_room(const struct queue *queue);

/* Consumer only. The oldest record, or NULL if there is none or it is not yet committed. */
const void *queue_front(struct queue *queue);

/* Consumer only. Reads ahead without removing anything: returns the record at *position, or NULL as
 * queue_front does, and moves *position past it. *position starts as the queue's tail. */
const void *queue_next(const struct queue *queue, uint64_t *position);

/* Consumer only. Removes the record that queue_front has just returned. */
void queue_pop(struct queue *queue);
