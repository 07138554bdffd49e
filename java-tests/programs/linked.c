/* The native half of 22/Linked.java. */
#include <poll.h>

static __attribute__((noinline)) long linked_spin(long rounds) {
    volatile long count = 0;
    while (count < rounds)
        count++;
    return count;
}

long linked_burn(long rounds) { return linked_spin(rounds) + 1; }

long linked_call_back(long (*callback)(long), long rounds) { return callback(rounds) + 1; }

void linked_block(int millis) { poll(0, 0, millis); }
