#include "agent/sources/source_set.h"

#include "agent/base/clock.h"
#include "agent/model/threads.h"
#include <stdlib.h>
#include <string.h>

bool source_set_open(struct source_set *set, struct encoder *encoder,
                     const struct source_environment *environment) {
    for (int id = 0; id < SOURCE_COUNT; id++) {
        size_t size = sources[id]->state_size, thread_size = sources[id]->thread_state_size;
        struct source_context *context = &set->of[id];
        *context = (struct source_context){
            encoder->options, encoder, environment, size ? calloc(1, size) : NULL,
            thread_size ? calloc(threads_capacity(), thread_size) : NULL};
        if ((size && !context->state) || (thread_size && !context->thread_states))
            return false;
    }
    return true;
}

void source_set_close(struct source_set *set) {
    for (int id = 0; id < SOURCE_COUNT; id++) {
        if (sources[id]->close && set->of[id].state)
            sources[id]->close(&set->of[id]);
        free(set->of[id].state);
        free(set->of[id].thread_states);
    }
}

void source_set_configure(struct source_set *set, const struct options *before) {
    for (int id = 0; id < SOURCE_COUNT; id++) {
        set->is_on[id] = source_is_on(sources[id], set->of[id].options);
        if (sources[id]->configure)
            sources[id]->configure(&set->of[id], before);
    }
}

bool source_set_encode(struct source_set *set, const struct sample *sample) {
    enum source_id id = sample->source;
    return set->is_on[id] && sources[id]->encode && sources[id]->encode(&set->of[id], sample);
}

int64_t source_set_poll(struct source_set *set, int64_t time) {
    int64_t due = SOURCE_NEVER;
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (sources[id]->poll)
            due = min_i64(due, sources[id]->poll(&set->of[id], time));
    return due;
}

void source_set_snapshot(struct source_set *set) {
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (set->is_on[id] && sources[id]->snapshot)
            sources[id]->snapshot(&set->of[id]);
}

void source_set_flush(struct source_set *set, bool is_last) {
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (sources[id]->flush)
            sources[id]->flush(&set->of[id], is_last);
}

void source_set_repeat(struct source_set *set) {
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (sources[id]->repeat)
            sources[id]->repeat(&set->of[id]);
}

void source_set_forget_thread(struct source_set *set, uint32_t thread) {
    for (int id = 0; id < SOURCE_COUNT; id++) {
        size_t size = sources[id]->thread_state_size;
        if (sources[id]->forget_thread)
            sources[id]->forget_thread(&set->of[id], thread);
        if (size)
            memset((char *)set->of[id].thread_states + thread * size, 0, size);
    }
}

size_t source_set_memory(const struct source_set *set) {
    size_t bytes = 0;
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (sources[id]->memory && (!set || set->is_on[id]))
            bytes += sources[id]->memory();
    return bytes;
}

size_t source_set_bytes_per_thread(void) {
    size_t bytes = 0;
    for (int id = 0; id < SOURCE_COUNT; id++)
        bytes += sources[id]->thread_state_size;
    return bytes;
}
