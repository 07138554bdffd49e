#include "agent/base/queue.h"

#include <string.h>

/* Precedes each record. Free space is all zeros, so an unwritten header reads as PENDING. */
struct header {
    _Atomic uint32_t state;
    uint32_t size; /* In bytes, the header included. */
};

enum { PENDING, COMMITTED, FILLER };

void queue_init(struct queue *queue, void *bytes, size_t capacity) {
    atomic_init(&queue->head, 0);
    atomic_init(&queue->tail, 0);
    atomic_init(&queue->is_closed, false);
    queue->bytes = bytes;
    queue->capacity = capacity;
}

static struct header *header_at(const struct queue *queue, uint64_t position) {
    return (struct header *)(queue->bytes + (position & (queue->capacity - 1)));
}

void *queue_reserve(struct queue *queue, size_t size) {
    if (atomic_load_explicit(&queue->is_closed, memory_order_relaxed))
        return NULL;
    size = (size + 2 * sizeof(struct header) - 1) & ~(sizeof(struct header) - 1);
    uint64_t head = atomic_load_explicit(&queue->head, memory_order_relaxed), filler;
    do {
        /* A record is never split: a filler takes what is left before the end. */
        size_t left = queue->capacity - (head & (queue->capacity - 1));
        filler = left < size ? left : 0;
        /* Pairs with the store in queue_pop, so that the space that it freed is seen as zeros. */
        uint64_t tail = atomic_load_explicit(&queue->tail, memory_order_acquire);
        if (head + filler + size > tail + queue->capacity)
            return NULL;
    } while (!atomic_compare_exchange_weak(&queue->head, &head, head + filler + size));

    if (filler) {
        header_at(queue, head)->size = (uint32_t)filler;
        atomic_store_explicit(&header_at(queue, head)->state, FILLER, memory_order_release);
    }
    struct header *header = header_at(queue, head + filler);
    header->size = (uint32_t)size;
    return header + 1;
}

void queue_commit(void *record) {
    /* This store and the filler's pair with the loads in queue_front and queue_next. */
    atomic_store_explicit(&((struct header *)record - 1)->state, COMMITTED, memory_order_release);
}

size_t queue_backlog(const struct queue *queue) {
    uint64_t tail = atomic_load(&queue->tail);
    return atomic_load(&queue->head) - tail;
}

bool queue_has_room(const struct queue *queue) {
    return queue_backlog(queue) < queue->capacity / 2;
}

const void *queue_front(struct queue *queue) {
    for (;;) {
        struct header *header = header_at(queue, atomic_load(&queue->tail));
        uint32_t state = atomic_load_explicit(&header->state, memory_order_acquire);
        if (state != FILLER)
            return state == COMMITTED ? header + 1 : NULL;
        queue_pop(queue);
    }
}

const void *queue_next(const struct queue *queue, uint64_t *position) {
    while (*position < atomic_load(&queue->head)) {
        const struct header *header = header_at(queue, *position);
        uint32_t state = atomic_load_explicit(&header->state, memory_order_acquire);
        if (state == PENDING)
            break;
        *position += header->size;
        if (state == COMMITTED)
            return header + 1;
    }
    return NULL;
}

void queue_pop(struct queue *queue) {
    uint64_t tail = atomic_load(&queue->tail);
    struct header *header = header_at(queue, tail);
    uint32_t size = header->size;
    memset(header, 0, size);
    /* Pairs with the load in queue_reserve. */
    atomic_store_explicit(&queue->tail, tail + size, memory_order_release);
}
