/* The names of tags and the context tables, as C code fills them and the agent reads them. */
#include "agent/model/tags.h"

#include "agent/capture/current_thread.h"
#include "include/sampler.h"
#include "native-tests/races/racing.h"
#include <stdio.h>

enum { LIVES = 30, TAGS = 20 };

static _Atomic pid_t tids[RACERS];

static void *enter_scopes(void *tid) {
    atomic_store_explicit((_Atomic pid_t *)tid, current_thread_tid(), memory_order_relaxed);
    for (uint64_t i = 1; i <= TAGS; i++) {
        char name[16];
        snprintf(name, sizeof name, "tag %d", (int)i);
        const sampler_tag *tag = sampler_tag_of(name);
        sampler_scope outer = sampler_enter(tag), inner = sampler_enter_span(i, i, i);
        sched_yield();
        sampler_context context = sampler_carry();
        expect(context.tag == tag && context.span_id == i);
        expect(strcmp(tags_name((uintptr_t)tag), name) == 0);
        sampler_leave(&inner);
        sampler_leave(&outer);
    }
    expect(sampler_carry().tag == NULL);
    return NULL;
}

/* Each thread claims a slot, and gives it back when it ends. */
static void start_threads(unsigned racer) {
    for (int life = 0; life < LIVES; life++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, enter_scopes, (void *)&tids[racer]) == 0)
            pthread_join(thread, NULL);
    }
}

TEST(a_threads_tag_can_be_read_and_named_while_threads_enter_scopes_and_end) {
    race_begin(start_threads);
    while (race_goes_on()) {
        for (int i = 0; i < RACERS; i++) {
            uint64_t tag =
                context_read(atomic_load_explicit(&tids[i], memory_order_relaxed), 0).tag;
            expect(!tag || strncmp(tags_name(tag), "tag ", 4) == 0);
        }
    }
    race_end();
    assert_int_equal(tags_add("one more"), TAGS + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threads_tag_can_be_read_and_named_while_threads_enter_scopes_and_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
