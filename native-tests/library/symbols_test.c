/* Checks the imports and exports of the built libsampler.so, by reading its machine code. */
#include "common/buffer.h"
#include "native-tests/testing.h"
#include <stdio.h>
#include <stdlib.h>

enum { NAME_SIZE = 128, LINE_SIZE = 1024 };

/* What the kernel and libunwind call while a thread is interrupted. */
static const char *const handlers[] = {"capture_handler", "fault_link_000",  "find_procedure",
                                       "access_memory",   "access_register", "release_procedure",
                                       "no_dynamic_info", "observe_owner"};

/* The imports that a signal handler may reach. Left out on purpose: __tls_get_addr, which can
 * allocate, and __longjmp_chk, which refuses to leave a spare stack. */
static const char *const allowed[] = {
    /* Safe by signal-safety(7). */
    "clock_gettime", "getpid", "memcmp", "memcpy", "memmove", "memset", "pthread_self",
    "pthread_sigmask", "sigaction", "__sigaction", "sigaddset", "sigemptyset", "sigismember",
    "siglongjmp", "strlen",
    /* In glibc, a bare system call or a few loads and stores. */
    "__errno_location", "prctl", "pthread_getspecific", "sigaltstack", "__sigsetjmp", "syscall",
    /* What hardening flags add. */
    "__memcpy_chk", "__memmove_chk", "__memset_chk", "__stack_chk_fail"};

struct function {
    char name[NAME_SIZE];
    uintptr_t start;
    /* NULL until the search reaches the function. A root is its own caller. */
    const struct function *caller;
};

/* A call, a jump, or an address that is taken. A table of pointers is not followed. */
struct reference {
    size_t from;
    uintptr_t to;
    char outside[NAME_SIZE]; /* The import's name; empty for a reference within the library. */
};

static struct buffer function_list, reference_list;
static struct function *functions;
static size_t function_count;

static FILE *run(const char *command) {
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): it is a constant. */
    assert_non_null(output);
    return output;
}

/* As in "call 4020 <memcpy@plt>", or "lea 0x10(%rip),%rdi # 9a50 <call_jvm>". */
static void read_reference(const char *line) {
    const char *label = strrchr(line, '<'), *number = label ? label - 1 : NULL;
    if (!label || function_count == 0)
        return;
    while (number > line && number[-1] != ' ')
        number--;
    struct reference reference = {function_count - 1, strtoul(number, NULL, 16), ""};
    int length = (int)strcspn(++label, "@>");
    if (label[length] == '@' && !strstr(label, "@@") && !strchr(label, '+'))
        snprintf(reference.outside, NAME_SIZE, "%.*s", length, label);
    buffer_append(&reference_list, &reference, sizeof reference);
}

static int disassemble(void **state) {
    (void)state;
    FILE *code = run("objdump --disassemble --no-show-raw-insn --section=.text '" AGENT "'");
    for (char line[LINE_SIZE]; fgets(line, sizeof line, code);) {
        char *rest;
        struct function function = {.start = strtoul(line, &rest, 16)};
        if (*line == '0' && sscanf(rest, " <%127[^>]", function.name) == 1) {
            buffer_append(&function_list, &function, sizeof function);
            function_count++;
        } else {
            read_reference(line);
        }
    }
    functions = (struct function *)function_list.data;
    return pclose(code) || function_list.failed || reference_list.failed;
}

/* NULL for data, which lies past the start of the last function. */
static struct function *function_at(uintptr_t address) {
    for (size_t i = 0; i + 1 < function_count; i++)
        if (address >= functions[i].start && address < functions[i + 1].start)
            return &functions[i];
    return address == functions[function_count - 1].start ? &functions[function_count - 1] : NULL;
}

static bool is_among(const char *name, const char *const *names, size_t count) {
    while (count > 0 && strcmp(name, names[count - 1]) != 0)
        count--;
    return count > 0;
}

/* Its code also serves the local address space, so the search cannot tell what a handler reaches
 * there. unwind_rule.c says why the agent's use of it is safe. */
static bool is_in_libunwind(const struct function *function) {
    return strncmp(function->name, "_U", 2) == 0;
}

static void follow(const struct function *function, struct buffer *report) {
    const struct reference *all = (const struct reference *)reference_list.data;
    for (size_t i = 0; i < reference_list.size / sizeof *all; i++) {
        if (&functions[all[i].from] != function)
            continue;
        struct function *callee = function_at(all[i].to);
        if (callee && !callee->caller && !is_in_libunwind(callee)) {
            callee->caller = function;
            follow(callee, report);
        }
        if (!all[i].outside[0] || is_among(all[i].outside, allowed, COUNT_OF(allowed)))
            continue;
        buffer_append_text(report, all[i].outside);
        for (const struct function *at = function; at; at = at->caller == at ? NULL : at->caller) {
            buffer_append_text(report, " < ");
            buffer_append_text(report, at->name);
        }
        buffer_append_text(report, "\n");
    }
}

/* A line for each use of what is not allowed, with its callers. Valid until the next call. */
static const char *forbidden_from(const char *root) {
    static struct buffer report;
    bool is_found = false;
    buffer_clear(&report);
    for (size_t i = 0; i < function_count; i++)
        functions[i].caller = NULL;
    for (struct function *function = functions; function < functions + function_count; function++) {
        if (strcmp(function->name, root) != 0)
            continue;
        is_found = true;
        function->caller = function;
        follow(function, &report);
    }
    if (!is_found)
        fail_msg("the library has no function %s", root);
    buffer_append(&report, "", 1);
    return (const char *)report.data;
}

TEST(signal_handlers_reach_only_what_is_safe_in_them) {
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        assert_string_equal(forbidden_from(handlers[i]), "");
}

TEST(the_search_finds_what_is_unsafe_several_calls_away_and_behind_a_pointer) {
    assert_contains(forbidden_from("Agent_OnAttach"), "\nrealloc < buffer_");
    assert_contains(forbidden_from("jvm_call_thread_begin"), " < serve < jvm_call_thread_begin\n");
}

/* This goes by calls, not imports: the agent takes the address of one such function, for the hook
 * that passes on the JVM's own calls. */
TEST(no_wait_goes_by_the_wall_clock_which_can_be_set) {
    char line[NAME_SIZE];
    size_t count = 0;
    FILE *list =
        run("objdump --disassemble --no-show-raw-insn '" AGENT "' | grep -E '\t(call|j).*@'");
    for (; fgets(line, sizeof line, list); count++)
        if (strstr(line, "_timed"))
            fail_msg("%s has a deadline on CLOCK_REALTIME", line);
    assert_int_equal(pclose(list), 0);
    assert_true(count > 0);
}

TEST(the_exports_are_the_entry_points_and_what_the_header_declares) {
    static const char *const entry_points[] = {"Agent_OnAttach", "Agent_OnLoad",
                                               "Java_sampler_Agent_link", "sampler_version"};
    char name[NAME_SIZE];
    static char declared[256][NAME_SIZE];
    const char *expected[COUNT_OF(declared) + COUNT_OF(entry_points)];
    size_t count = 0, exported = 0;
    FILE *list = run("sed -En 's/^[a-z].*[ *](sampler_[a-z_]+)\\(.*/\\1/p' '" SOURCE_DIR
                     "/include/sampler.h'");
    for (; count < COUNT_OF(declared) && fscanf(list, "%127s", declared[count]) == 1; count++)
        expected[count] = declared[count];
    assert_int_equal(pclose(list), 0);
    memcpy((void *)(expected + count), (const void *)entry_points, sizeof entry_points);
    count += COUNT_OF(entry_points);

    list = run("nm --dynamic --defined-only '" AGENT "'");
    for (; fscanf(list, "%*s %*s %127s", name) == 1; exported++)
        if (!is_among(name, expected, count))
            fail_msg("%s is exported, but is not in sampler.h", name);
    assert_int_equal(pclose(list), 0);
    assert_int_equal(exported, count);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signal_handlers_reach_only_what_is_safe_in_them),
        cmocka_unit_test(the_search_finds_what_is_unsafe_several_calls_away_and_behind_a_pointer),
        cmocka_unit_test(no_wait_goes_by_the_wall_clock_which_can_be_set),
        cmocka_unit_test(the_exports_are_the_entry_points_and_what_the_header_declares),
    };
    return cmocka_run_group_tests(tests, disassemble, NULL);
}
