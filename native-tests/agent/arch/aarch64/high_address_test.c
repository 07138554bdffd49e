/* Code and stacks above 48 bits, which a kernel with 52 bits gives to a caller that asks. */
#include "agent/base/fault_guard.h"
#include "agent/base/pages.h"
#include "agent/hotspot/method_handle.h"
#include "agent/unwind/unwind_rule.h"
#include "agent/unwind/walk.h"
#include "native-tests/testing.h"
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

enum { DEPTH = 64, MAPPING_SIZE = 1 << 20 };
#define HIGH (UINT64_C(0xf) << ARCH_ADDRESS_BITS)

static struct walker *walker;
static struct walk {
    struct walk_result result;
    uint64_t frames[DEPTH + 1];
} last;

static void on_signal(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    last.result = walk_interrupted(walker, 0, context);
    memcpy(last.frames, last.result.frames, last.result.count * sizeof *last.frames);
}

static int set_up(void **state) {
    (void)state;
    unwind_rule_prepare();
    fault_guard_install();
    walker = walker_init(pages_map(walker_size(DEPTH)), DEPTH);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    return !modules_start(NULL);
}

static void sample_self(void) { raise(SIGUSR1); }

static void *call_generated_code(void *code) {
    ((void (*)(void (*)(void)))code)(sample_self);
    return code;
}

static char *map_at(uintptr_t hint) {
    char *start = mmap((void *)hint, MAPPING_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(start, MAP_FAILED);
    if ((uintptr_t)start >> ARCH_ADDRESS_BITS != hint >> ARCH_ADDRESS_BITS) {
        print_message("Skipped: this system has no addresses above 48 bits\n");
        skip();
    }
    return start;
}

/* Samples a thread whose stack, and the code of one of whose frames, lie near the hint. */
static struct walk sample_at(uintptr_t hint) {
    static const uint32_t call_argument[] = {
        0xd503233f, /* paciasp */
        0xa9bf7bfd, /* stp x29, x30, [sp, -16]! */
        0xd63f0000, /* blr x0 */
        0xa8c17bfd, /* ldp x29, x30, [sp], 16 */
        0xd50323bf, /* autiasp */
        0xd65f03c0, /* ret */
    };
    char *code = map_at(hint), *stack = map_at(hint ? hint + MAPPING_SIZE : 0);
    memcpy(code, call_argument, sizeof call_argument);
    __builtin___clear_cache(code, code + sizeof call_argument);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, MAPPING_SIZE);
    assert_int_equal(pthread_create(&thread, &attributes, call_generated_code, code), 0);
    pthread_join(thread, NULL);
    return last;
}

TEST(a_stack_has_the_same_frames_above_48_bits_as_below) {
    struct walk low = sample_at(0), high = sample_at(HIGH);

    assert_true(low.result.has_unknown_code);
    assert_int_equal(low.result.flaw, MARKER_NONE);
    assert_int_equal(high.result.flaw, MARKER_NONE);
    assert_int_equal(high.result.count, low.result.count);
    assert_memory_equal(high.frames, low.frames, low.result.count * sizeof *low.frames);
}

TEST(a_method_id_above_48_bits_does_not_pass_for_the_one_below) {
    const uintptr_t low = 0xfffff0001000;

    assert_int_equal((uintptr_t)method_handle_to_id(method_handle_of_id((jmethodID)low)), low);
    assert_int_equal(method_handle_of_id((jmethodID)(HIGH | low)).bits, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_has_the_same_frames_above_48_bits_as_below),
        cmocka_unit_test(a_method_id_above_48_bits_does_not_pass_for_the_one_below),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
