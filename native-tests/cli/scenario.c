#include "native-tests/cli/scenario.h"

#include "common/hash.h"

enum { LENGTH_MS = 10000, FLUSH_MS = 1000, INTERVAL_MS = 10 };

struct draft scenario;
static struct buffer prose;

int scenario_begin(void **state) {
    (void)state;
    scenario.wait_interval = INTERVAL_MS * MS;
    draft_chunk(&scenario, 7, INTERVAL_MS * MS, INTERVAL_MS * MS);
    draft_set_header(&scenario, HEADER_DURATION, LENGTH_MS * MS);
    return 0;
}

int scenario_end(void **state) {
    (void)state;
    draft_free(&scenario);
    buffer_free(&prose);
    return 0;
}

/* As the agent would sample it: CPU time by the interval, and a wait once for each flush. */
static void add_period(struct habit habit, uint64_t thread, uint64_t stack, unsigned start) {
    unsigned step = habit.state == STATE_RUNNING ? INTERVAL_MS : FLUSH_MS;
    for (unsigned done = 0; done < habit.each && start + done < LENGTH_MS; done += step) {
        uint64_t nanos = (habit.each - done < step ? habit.each - done : step) * MS;
        scenario.ticks = (start + done) * MS;
        if (habit.state == STATE_RUNNING)
            draft_sample(&scenario, thread, stack, nanos, VM_C2);
        else
            draft_wait(&scenario, thread, stack, nanos, nanos, habit.state);
    }
}

void scenario_add(struct habit habit) {
    if (!habit.each)
        habit.each = habit.every = LENGTH_MS;
    uint64_t stack = draft_stack(&scenario, habit.stack, false);
    for (unsigned i = 1; i <= (habit.threads ? habit.threads : 1); i++) {
        char name[512];
        snprintf(name, sizeof name, "%s-%u", habit.name, i);
        uint64_t thread =
            draft_thread(&scenario, name, hash_bytes(0, name, strlen(name)) % 99999 + 1);
        for (unsigned start = habit.offset; start < LENGTH_MS; start += habit.every)
            add_period(habit, thread, stack, start);
    }
}

const char *scenario_report(const char *flags) {
    char arguments[256];
    snprintf(arguments, sizeof arguments, "report a.jfr %s", flags);
    draft_flush(&scenario);
    file_save("a.jfr", scenario.file.data, scenario.file.size);
    struct outcome outcome = tool_run(arguments);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

const char *scenario_prose(const char *flags) {
    buffer_clear(&prose);
    for (const char *at = scenario_report(flags); *at; at += strspn(at, " \n")) {
        size_t size = strcspn(at, " \n");
        buffer_append(&prose, at, size);
        buffer_append(&prose, " ", 1);
        at += size;
    }
    buffer_append(&prose, "", 1);
    return (const char *)prose.data;
}
