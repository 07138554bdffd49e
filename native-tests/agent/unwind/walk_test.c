/* Native stacks, from real signals and with no JVM. */
#include "agent/unwind/walk.h"

#include "agent/base/fault_guard.h"
#include "agent/base/pages.h"
#include "agent/base/proc_task.h"
#include "agent/unwind/unwind_rule.h"
#include "native-tests/agent/stepping.h"
#include "native-tests/qemu.h"
#include "native-tests/testing.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { DEPTH = 64, MAX_WALKS = 256 };

static void *memory, *library;
static struct walker *walker;
static unsigned walk_count;
static struct walk {
    struct walk_result result;
    uint64_t frames[DEPTH + 1];
} walks[MAX_WALKS];

static int set_up(void **state) {
    (void)state;
    walk_count = 0;
    unwind_rule_prepare();
    memory = pages_map(walker_size(DEPTH));
    walker = walker_init(memory, DEPTH);
    library = dlopen(CHAIN_FIRST, RTLD_NOW);
    return !library || !modules_start(NULL);
}

static int tear_down(void **state) {
    (void)state;
    modules_stop();
    unwind_rule_forget_all();
    pages_unmap(memory, walker_size(DEPTH));
    return dlclose(library);
}

static void take_walk(const ucontext_t *context) {
    struct walk *walk = &walks[walk_count++ % MAX_WALKS];
    walk->result = walk_interrupted(walker, 0, context);
    memcpy(walk->frames, walk->result.frames, walk->result.count * sizeof *walk->frames);
}

static void on_signal(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    take_walk(context);
}

static void sample_self(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    raise(SIGUSR1);
}

static const struct walk *sample_in_callback(void) {
    fault_guard_install();
    void (*call_back)(void (*)(void)) = dlsym(library, "call_back");
    call_back(sample_self);
    return &walks[walk_count - 1];
}

/* The frames in the library at `path`, leaf first, as the dynamic linker names them. */
static const char *chain_in(const struct walk *walk, const char *path) {
    static char text[1024];
    size_t length = 0;
    text[0] = '\0';
    for (unsigned i = 0; i < walk->result.count; i++) {
        struct module_description owner;
        Dl_info symbol = {0};
        if (frame_kind(walk->frames[i]) != KIND_NATIVE ||
            !modules_describe(frame_module(walk->frames[i]), &owner) ||
            strcmp(owner.path, path) != 0)
            continue;
        dladdr((void *)(owner.module.image.bias + frame_address(walk->frames[i])), &symbol);
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%s", length ? " " : "",
                                   symbol.dli_sname ? symbol.dli_sname : "plt");
    }
    return text;
}

static void assert_whole(const struct walk *walk) {
    assert_int_equal(walk->result.flaw, MARKER_NONE);
    assert_false(walk->result.has_unknown_code);
    struct module_description root;
    uint64_t last = walk->frames[walk->result.count - 1];
    assert_true(modules_describe(frame_module(last), &root));
    extern const char program_entry[] __asm__("_start");
    assert_in_range(root.module.image.bias + frame_address(last), (uintptr_t)program_entry,
                    (uintptr_t)program_entry + 64);
}

TEST(every_instruction_of_plain_variable_and_realigned_frames_and_the_plt_has_its_true_stack) {
    static const char *const chains[] = {
        "plain",           "plt plain",           "leaf plain",
        "variable plain",  "plt variable plain",  "leaf variable plain",
        "realigned plain", "plt realigned plain", "leaf realigned plain"};
    fault_guard_install();
    step_through(dlsym(library, "plain"), take_walk);
    assert_in_range(walk_count, COUNT_OF(chains), MAX_WALKS);
    unsigned seen = 0;
    for (const struct walk *walk = walks; walk < walks + walk_count; walk++) {
        const char *chain = chain_in(walk, CHAIN_FIRST);
        size_t i = 0;
        while (i < COUNT_OF(chains) && strcmp(chain, chains[i]) != 0)
            i++;
        if (i == COUNT_OF(chains))
            fail_msg("step %td gave \"%s\"", walk - walks, chain);
        seen |= 1U << i;
        assert_whole(walk);
        /* Below the library, every stack is the same. */
        unsigned below = walks[0].result.count - 1;
        assert_int_equal(walk->result.count, below + 1 + (i >= 3) + (i % 3 > 0));
        assert_memory_equal(walk->frames + walk->result.count - below, walks[0].frames + 1,
                            below * sizeof *walk->frames);
    }
    assert_int_equal(seen, (1U << COUNT_OF(chains)) - 1);
}

TEST(a_walk_passes_through_the_frame_of_another_signal_handler) {
    const struct walk *walk = sample_in_callback();
    assert_string_equal(chain_in(walk, CHAIN_FIRST), "call_back");
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = dlsym(library, "handler")}, NULL);
    void (*interrupted)(void) = dlsym(library, "interrupted");
    interrupted();
    assert_int_equal(walk_count, 2);
    assert_string_equal(chain_in(&walks[1], CHAIN_FIRST), "handler interrupted");
    assert_whole(&walks[1]);
}

TEST(a_stack_beyond_the_depth_keeps_its_leaf_end_and_is_marked) {
    const struct walk *whole = sample_in_callback();
    memset(memory, 0, walker_size(DEPTH));
    walker = walker_init(memory, 2);
    const struct walk *cut = sample_in_callback();
    assert_int_equal(cut->result.flaw, MARKER_TRUNCATED);
    assert_int_equal(cut->result.count, 3);
    assert_memory_equal(cut->frames, whole->frames, 2 * sizeof *cut->frames);
    assert_int_equal(cut->frames[2], frame_make(KIND_MARKER, MARKER_TRUNCATED));
}

TEST(a_library_in_the_place_of_an_unloaded_one_gets_neither_its_name_nor_its_rules) {
    assert_string_equal(chain_in(sample_in_callback(), CHAIN_FIRST), "call_back");
    uintptr_t address = (uintptr_t)dlsym(library, "call_back");
    struct module first, second;
    assert_true(modules_find(address, &first));
    dlclose(library);
    assert_false(modules_find(address, &second));
    library = dlopen(CHAIN_SECOND, RTLD_NOW);
    if ((uintptr_t)dlsym(library, "call_back") != address)
        skip();

    const struct walk *unlisted = sample_in_callback();
    assert_true(unlisted->result.has_unknown_code);
    assert_string_equal(chain_in(unlisted, CHAIN_FIRST), "");

    modules_refresh();
    const struct walk *listed = sample_in_callback();
    assert_string_equal(chain_in(listed, CHAIN_FIRST), "");
    assert_string_equal(chain_in(listed, CHAIN_SECOND), "call_back");
    assert_whole(listed);
    assert_int_equal(listed->result.count, walks[0].result.count);

    /* Samples that are still queued need its name. */
    struct module_description gone;
    assert_true(modules_describe(first.id, &gone));
    assert_false(gone.loaded);
    assert_string_equal(gone.path, CHAIN_FIRST);
}

static _Atomic pid_t blocked_tid;

static void *block(void *descriptor) {
    void (*blocking)(int) = dlsym(library, "blocking");
    blocked_tid = gettid();
    blocking(*(int *)descriptor);
    return NULL;
}

TEST(a_blocked_thread_has_the_same_stack_from_outside_as_in_its_handler) {
    skip_under_qemu("/proc shows the registers of the emulator");
    int ends[2];
    pthread_t thread;
    struct walk outside;
    fault_guard_install();
    assert_int_equal(pipe(ends), 0);
    pthread_create(&thread, NULL, block, ends);
    do { /* Until then it can also sleep in the dynamic linker. */
        struct position at = {0};
        while (!blocked_tid || !proc_task_read_blocked(blocked_tid, &at, &(struct system_call){0}))
            sched_yield();
        outside.result = walk_blocked(walker, 0, at);
        memcpy(outside.frames, outside.result.frames,
               outside.result.count * sizeof *outside.frames);
    } while (!*chain_in(&outside, CHAIN_FIRST));
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    pthread_kill(thread, SIGUSR1);
    pthread_join(thread, NULL);

    assert_string_equal(chain_in(&outside, CHAIN_FIRST), "blocking");
    assert_int_equal(outside.result.flaw, MARKER_NONE);
    assert_int_equal(outside.result.count, walks[0].result.count);
    assert_memory_equal(outside.frames, walks[0].frames,
                        outside.result.count * sizeof *outside.frames);
    close(ends[0]);
    close(ends[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(
            every_instruction_of_plain_variable_and_realigned_frames_and_the_plt_has_its_true_stack),
        fresh_test(a_blocked_thread_has_the_same_stack_from_outside_as_in_its_handler),
        fresh_test(a_walk_passes_through_the_frame_of_another_signal_handler),
        fresh_test(a_stack_beyond_the_depth_keeps_its_leaf_end_and_is_marked),
        fresh_test(a_library_in_the_place_of_an_unloaded_one_gets_neither_its_name_nor_its_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
