/* Writes the recording that standard input describes to standard output. web-tests/recording.js
 * makes that input. Each line has a command and its words, separated by tabs. Times are in
 * nanoseconds, and AT counts from the start of the chunk.
 *
 * chunk PID START LENGTH         Starts a chunk, START after 2023-11-14T22:13:20Z.
 * thread NAME TID                These four apply to the events that follow.
 * virtual NAME ID                An ID of 0 means none.
 * context TAG TRACE SPAN         Each may be empty.
 * stack FRAMES                   As draft_stack takes them.
 * io CALL DESCRIPTOR TARGET      Of the waits that follow. Each may be empty.
 * load AT PROCESS IDLE QUOTA THROTTLED   In ms, for one second on two CPUs.
 * run AT WEIGHT
 * wait AT LENGTH STATE           STATE is as the tool shows it.
 * scope AT LENGTH
 * pause AT LENGTH
 * safepoint AT LENGTH OPERATION REACHING
 * collection AT LENGTH CAUSE BEFORE AFTER
 * counter AT VALUE NAME UNIT KIND
 * alloc AT BYTES CLASS
 * live AT BYTES CLASS AGE
 * lock AT LENGTH CLASS */
#include "cli/profile/view.h"
#include "common/jfr/named_event.h"
#include "native-tests/cli/recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 6 };

static struct draft draft = {.wait_interval = 10 * MS, .slow = 10 * MS};
static uint64_t thread, stack;

static uint64_t number(const char *word) { return (uint64_t)strtoll(word, NULL, 10); }

static const char *or_null(const char *word) { return *word ? word : NULL; }

static void start_chunk(uint64_t pid, uint64_t start, uint64_t length) {
    if (draft.file.size)
        draft_flush(&draft);
    draft.jvm_id = pid;
    draft_chunk(&draft, pid, 10 * MS, 10 * MS);
    draft_set_header(&draft, HEADER_START_NANOS, 1700000000000 * MS + start);
    draft_set_header(&draft, HEADER_DURATION, length);
}

static enum thread_state state_named(const char *name) {
    int state = 0;
    while (state < THREAD_STATE_COUNT - 1 && strcmp(state_names[state], name) != 0)
        state++;
    return (enum thread_state)state;
}

/* An allocation, a live object or a wait for a lock. */
static void put_object_event(enum jfr_type type, const char *const *words) {
    uint64_t class_id = draft_class(&draft, words[3]), amount = number(words[2]);
    const struct jfr_value values[] = {{"startTime", .number = draft.ticks},
                                       {"duration", .number = amount},
                                       {"eventThread", .number = thread},
                                       {"stackTrace", .number = stack},
                                       {"objectClass", .number = class_id},
                                       {"parkedClass", .number = class_id},
                                       {"weight", .number = amount},
                                       {"objectAge", .number = number(words[4])},
                                       {0}};
    jfr_put_named_event(&draft.events, type, values);
}

/* From when the threads have stopped: its length, its operation, and the time that they took. */
static void put_safepoint(const char *const *words) {
    const struct jfr_value values[] = {{"startTime", .number = draft.ticks},
                                       {"duration", .number = number(words[2])},
                                       {"operation", .text = words[3]},
                                       {"timeToSafepoint", .number = number(words[4])},
                                       {"safepoint", .number = 1},
                                       {"safepoints", .number = 1},
                                       {0}};
    jfr_put_named_event(&draft.events, JFR_VM_OPERATION, values);
}

/* Its length, its cause, and the bytes in use before and after. */
static void put_collection(const char *const *words) {
    for (int i = 0; i < 2; i++)
        jfr_put_named_event(
            &draft.events, JFR_HEAP_SUMMARY,
            (const struct jfr_value[]){{"when", .text = i ? "After GC" : "Before GC"},
                                       {"heapUsed", .number = number(words[4 + i])},
                                       {0}});
    jfr_put_named_event(&draft.events, JFR_COLLECTION,
                        (const struct jfr_value[]){{"startTime", .number = draft.ticks},
                                                   {"duration", .number = number(words[2])},
                                                   {"cause", .text = words[3]},
                                                   {0}});
}

/* Returns false for an unknown command. */
static bool obey(const char *const *words) {
    const char *command = words[0];
    uint64_t second = number(words[2]);
    draft.ticks = number(words[1]);
    if (strcmp(command, "chunk") == 0)
        start_chunk(number(words[1]), second, number(words[3]));
    else if (strcmp(command, "thread") == 0)
        thread = draft_thread(&draft, words[1], second);
    else if (strcmp(command, "virtual") == 0)
        draft.mounted = second ? draft_virtual_thread(&draft, words[1], second) : 0;
    else if (strcmp(command, "context") == 0)
        draft.context =
            draft_context(&draft, or_null(words[1]), or_null(words[2]), or_null(words[3]));
    else if (strcmp(command, "stack") == 0)
        stack = draft_stack(&draft, words[1], false);
    else if (strcmp(command, "io") == 0)
        draft.io = draft_io(&draft, or_null(words[1]), or_null(words[2]), or_null(words[3]));
    else if (strcmp(command, "load") == 0)
        draft_load(&draft, (struct draft_load){2, second, number(words[3]), 0, number(words[4]),
                                               number(words[5]) / 100, number(words[5])});
    else if (strcmp(command, "run") == 0)
        draft_sample(&draft, thread, stack, second, VM_C2);
    else if (strcmp(command, "wait") == 0)
        draft_wait(&draft, thread, stack, second, second, state_named(words[3]));
    else if (strcmp(command, "scope") == 0)
        draft_scope(&draft, thread, second);
    else if (strcmp(command, "pause") == 0)
        draft_pause(&draft, second);
    else if (strcmp(command, "safepoint") == 0)
        put_safepoint(words);
    else if (strcmp(command, "collection") == 0)
        put_collection(words);
    else if (strcmp(command, "counter") == 0)
        draft_counter(&draft, draft_series(&draft, words[3], words[4], words[5]), (int64_t)second,
                      NULL);
    else if (strcmp(command, "alloc") == 0)
        put_object_event(JFR_ALLOCATION, words);
    else if (strcmp(command, "live") == 0)
        put_object_event(JFR_LIVE_OBJECT, words);
    else if (strcmp(command, "lock") == 0)
        put_object_event(JFR_THREAD_PARK, words);
    else
        return false;
    return true;
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    bool done = true;
    while (done && getline(&line, &size, stdin) > 0) {
        const char *words[MAX_WORDS];
        char *rest = line;
        for (int i = 0; i < MAX_WORDS; i++)
            words[i] = rest ? strsep(&rest, "\t\n") : "";
        done = obey(words);
    }
    if (done) {
        draft_flush(&draft);
        fwrite(draft.file.data, 1, draft.file.size, stdout);
    } else {
        fprintf(stderr, "%s: no such command; see native-tests/cli/scripted.c\n", line);
    }
    free(line);
    draft_free(&draft);
    return done ? 0 : 2;
}
