/* What base/ offers to every thread: Health, the log, wakeups, and the agent's own threads. */
#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/base/proc_task.h"
#include "agent/base/standard_error.h"
#include "agent/base/wakeup.h"
#include "native-tests/races/racing.h"
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROUNDS = 1000, SLOW_ROUNDS = 30 };

static void count_samples(unsigned racer) {
    (void)racer;
    for (int i = 0; i < ROUNDS; i++)
        health_add(HEALTH_samples, 1);
}

TEST(health_loses_no_count) {
    race_begin(count_samples);
    while (race_goes_on())
        expect(health_entry(HEALTH_samples).value <= (int64_t)RACERS * ROUNDS);
    race_end();
    assert_int_equal(health_get(HEALTH_samples), RACERS * ROUNDS);
}

static void warn(unsigned racer) {
    for (int i = 0; i < SLOW_ROUNDS; i++) {
        log_warning("warning %u", racer);
        log_warning_deferred("warning %u", racer);
        LOG_WARNING_ONCE("warning %u", racer);
        log_notice("notice");
    }
}

static void check_warning(void *count, const char *line) {
    expect(strlen(line) == strlen("warning 0") && strncmp(line, "warning ", 8) == 0);
    ++*(int *)count;
}

TEST(warnings_stay_whole_while_recordings_begin_and_the_log_is_flushed) {
    int count = 0;
    standard_error_mute(true);
    race_begin(warn);
    for (int round = 0; race_goes_on(); round++) {
        log_begin_recording(round % 2);
        standard_error_note();
        standard_error_mute(true);
        log_flush();
        log_list_warnings(0, check_warning, &count);
    }
    log_warning("warning 9");
    log_list_warnings(0, check_warning, &count);
    race_end();
    assert_true(count > 0);
}

/* Each racer hands the main thread a number, and waits until it has been taken. */
static struct exchange {
    struct wakeup filled, emptied;
    int number;
} exchanges[RACERS];

static void hand_over(unsigned racer) {
    for (int i = 1; i <= SLOW_ROUNDS; i++) {
        exchanges[racer].number = i;
        wakeup_signal(&exchanges[racer].filled);
        wakeup_wait(&exchanges[racer].emptied, now() + MINUTE);
    }
}

TEST(a_thread_that_is_woken_sees_what_its_waker_wrote) {
    race_begin(hand_over);
    for (int i = 1; i <= SLOW_ROUNDS; i++) {
        for (struct exchange *each = exchanges; each < exchanges + RACERS; each++) {
            wakeup_wait(&each->filled, now() + MINUTE);
            expect(each->number == i);
            wakeup_signal(&each->emptied);
        }
    }
    race_end();
}

static void count_if_private(void *count) { *(int *)count += agent_thread_is_private(); }

/* Starts a thread with the other table, and so goes through the other proxy. */
static void *start_other_kind(void *count) {
    pthread_t thread;
    count_if_private(count);
    if (agent_thread_is_private() &&
        agent_thread_start(&thread, TABLE_SHARED, "shared", start_other_kind, count,
                           &(struct error){0}))
        pthread_join(thread, NULL);
    return NULL;
}

static void use_proxies(unsigned racer) {
    char own_name[OS_NAME_SIZE] = {(char)('a' + racer)};
    int count = 0;
    prctl(PR_SET_NAME, own_name);
    for (int i = 0; i < SLOW_ROUNDS; i++) {
        pthread_t thread;
        char name[OS_NAME_SIZE] = "";
        if (agent_thread_start(&thread, TABLE_PRIVATE, "private", start_other_kind, &count,
                               &(struct error){0}))
            pthread_join(thread, NULL);
        agent_thread_call_private(count_if_private, &count, &(struct error){0});
        proc_task_read_name((pid_t)syscall(SYS_gettid), name);
        expect(strcmp(name, own_name) == 0);
    }
    expect(count == 2 * SLOW_ROUNDS);
}

TEST(the_proxy_threads_serve_several_callers_at_once) {
    race_begin(use_proxies);
    race_end();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(health_loses_no_count),
        cmocka_unit_test(warnings_stay_whole_while_recordings_begin_and_the_log_is_flushed),
        cmocka_unit_test(a_thread_that_is_woken_sees_what_its_waker_wrote),
        cmocka_unit_test(the_proxy_threads_serve_several_callers_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
