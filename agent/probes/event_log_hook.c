#include "agent/probes/event_log_hook.h"

#include "agent/base/clock.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/event_log.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/jvm_imports.h"
#include "agent/probes/collections.h"
#include "agent/probes/safepoint_log.h"
#include "agent/probes/throttle.h"
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

typedef int plain_function(char *, size_t, const char *, va_list);
typedef int checked_function(char *, size_t, int, size_t, const char *, va_list);

static plain_function on_vsnprintf;
static checked_function on_checked_vsnprintf;
checked_function checked_vsnprintf __asm__("__vsnprintf_chk");

/* A JVM that was built with _FORTIFY_SOURCE calls the second. */
static struct jvm_import plain = {"vsnprintf", vsnprintf, .hook = on_vsnprintf},
                         checked = {"__vsnprintf_chk", checked_vsnprintf,
                                    .hook = on_checked_vsnprintf};

static atomic_bool is_listening;
static _Atomic pthread_t vm_thread;

/* The thread is inside the JVM, with its last Java frame at the trap. */
static void record_deoptimization(const char *reason, const char *action) {
    int64_t time = now(), weight = throttle_admit(SOURCE_deopt, 1, 1, time);
    if (!weight)
        return;
    char text[2 * EVENT_LOG_WORD_SIZE];
    stpcpy(stpcpy(stpcpy(text, reason), "\n"), action);
    current_thread_submit(
        (struct sample){.source = SOURCE_deopt, .time = time, .weight = weight, .is_text = true},
        text, NULL);
    throttle_charge(SOURCE_deopt, time);
}

/* A frame is also replaced without a trap: when a new class makes its code invalid, or when a loop
 * moves from C1's code to C2's. */
static void hear_deoptimization(enum event_log_format kind, const char *line) {
    static _Thread_local bool has_trapped;
    if (kind == EVENT_LOG_TRAP) {
        char reason[EVENT_LOG_WORD_SIZE], action[EVENT_LOG_WORD_SIZE];
        event_log_read_trap(line, reason, action);
        record_deoptimization(reason, action);
    } else if (!has_trapped) {
        record_deoptimization("other", "none");
    }
    has_trapped = kind == EVENT_LOG_TRAP;
}

static void hear_vm_thread(const char *line) {
    char operation[EVENT_LOG_WORD_SIZE];
    if (event_log_read_operation(line, operation))
        safepoint_log_note(operation);
    else if (event_log_begins_collection(line))
        collections_count_cycle();
}

/* The JVM also formats text in its signal handlers, but never a line of a deoptimisation. */
static void hear(const char *format, const char *line) {
    enum event_log_format kind = event_log_classify(format);
    int saved_errno = errno;
    if (kind == EVENT_LOG_OPERATION)
        vm_thread = pthread_self();
    if (kind == EVENT_LOG_TRAP || kind == EVENT_LOG_DEOPT)
        hear_deoptimization(kind, line);
    else if (pthread_equal(vm_thread, pthread_self()))
        hear_vm_thread(line);
    else if (event_log_ends_cleanup(line))
        collections_note_freed();
    errno = saved_errno;
}

static int on_vsnprintf(char *line, size_t size, const char *format, va_list arguments) {
    int length = ((plain_function *)jvm_imports_next(&plain))(line, size, format, arguments);
    if (is_listening && size && length > 0)
        hear(format, line);
    return length;
}

static int on_checked_vsnprintf(char *line, size_t size, int flag, size_t room, const char *format,
                                va_list arguments) {
    int length =
        ((checked_function *)jvm_imports_next(&checked))(line, size, flag, room, format, arguments);
    if (is_listening && size && length > 0)
        hear(format, line);
    return length;
}

bool event_log_hook_set(bool is_on) {
    bool is_hooked = jvm_imports_hook(&plain, is_on);
    is_hooked |= jvm_imports_hook(&checked, is_on);
    is_listening = is_on;
    return is_on && is_hooked && flags_is_on("LogEvents");
}
