#include "agent/record/jvm_info.h"

#include "agent/base/clock.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "common/hash.h"
#include "common/java_command.h"
#include "common/jfr/named_event.h"
#include "common/version.h"
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns the process's start in nanoseconds since 1970, or 0. The kernel gives it in clock ticks
 * since boot. */
static int64_t process_start_nanos(void) {
    enum { FIELDS_AFTER_NAME = 20 };
    char line[1024] = "";
    int descriptor = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    bool has_line = descriptor >= 0 && read(descriptor, line, sizeof line - 1) > 0;
    if (descriptor >= 0)
        close(descriptor);
    const char *field = has_line ? strrchr(line, ')') : NULL;
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    if (!field)
        return 0;
    int64_t since_boot = strtoll(field, NULL, 10) * (SECOND / sysconf(_SC_CLK_TCK));
    return clocks_read(CLOCK_REALTIME) - clocks_read(CLOCK_BOOTTIME) + since_boot;
}

/* Containers that start together give their JVMs the same pid, and often the same start too, which
 * the kernel keeps only to 10 ms. Three clocks to the nanosecond tell them apart, with no system
 * call that a sandbox could forbid. */
static uint64_t process_id(void) {
    static _Atomic uint64_t id;
    const int64_t clocks[] = {clocks_read(CLOCK_REALTIME), clocks_read(CLOCK_BOOTTIME),
                              clocks_read(CLOCK_THREAD_CPUTIME_ID)};
    atomic_compare_exchange_strong(&id, &(uint64_t){0},
                                   hash_bytes(0, clocks, sizeof clocks) >> 1 | 1);
    return id;
}

/* Arguments can hold secrets. So a space stays only where the whole is the path of a file. */
static void cut_arguments(char *command) {
    java_command_cut_arguments(command);
    int descriptor = strchr(command, ' ') ? open(command, O_PATH | O_CLOEXEC) : -1;
    if (descriptor >= 0)
        close(descriptor);
    else
        command[strcspn(command, " ")] = '\0';
}

void jvm_info_read(struct jvm_info *info) {
    jvm_static_text(vm.vm_description, info->name, sizeof info->name);
    jvm_static_text(vm.vm_release, info->version, sizeof info->version);
    jvm_static_text(vm.java_command, info->main, sizeof info->main);
    char *details = strstr(info->name, " (");
    if (details)
        *details = '\0';
    cut_arguments(info->main);
    info->id = process_id();
    info->start_millis = process_start_nanos() / MILLISECOND;
}

static void put_number(struct buffer *out, int64_t value) { jfr_put(out, (uint64_t)value); }

void jvm_info_put_chunk(struct buffer *out, int64_t ticks, const struct jvm_info *info,
                        const struct options *options, const char *timer_kind) {
    jfr_put_named_event(
        out, JFR_JVM_INFORMATION,
        (const struct jfr_value[]){{"startTime", .number = (uint64_t)ticks},
                                   {"jvmName", .text = info->name},
                                   {"jvmVersion", .text = info->version},
                                   {"javaArguments", .text = info->main},
                                   {"jvmStartTime", .number = (uint64_t)info->start_millis},
                                   {"pid", .number = (uint64_t)getpid()},
                                   {0}});

    size_t start = jfr_begin_event(out, JFR_SETTINGS);
    jfr_put(out, (uint64_t)ticks);
    jfr_put_int(out, FORMAT_VERSION);
    jfr_put_string(out, version_string);
    jfr_put(out, (uint64_t)options->java);
    jfr_put(out, (uint64_t)options->native);
    jfr_put(out, (uint64_t)options->wait);
    jfr_put_int(out, (int32_t)options->depth);
    jfr_put_string(out, timer_kind);
#define PUT_SETTING(option, ...) \
    _Generic(options->option, int64_t : put_number, default : jfr_put_string)(out, options->option);
    JFR_SETTINGS_FIELDS(PUT_SETTING)
    jfr_put(out, info->id);
    jfr_end_event(out, start);
}
