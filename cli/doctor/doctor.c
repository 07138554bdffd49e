#include "cli/doctor/doctor.h"

#include "cli/attach/library.h"
#include "cli/attach/ready.h"
#include "cli/doctor/findings.h"
#include "cli/profile/name.h"
#include "cli/push/libcurl.h"
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

void findings_add(struct findings *findings, enum grade grade, const char *topic,
                  const char *format, ...) {
    static const char *const words[GRADE_COUNT] = {"ok", "limits", "blocks"};
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    name_clean(text);
    char *remedy = grade == GRADE_FINE ? NULL : strstr(text, "; ");
    if (remedy) {
        *remedy = '\0';
        remedy += strlen("; ");
    }
    findings->counts[grade]++;
    if (!findings->rows) {
        printf("%-7s %-12s %s\n", words[grade], topic, text);
        if (remedy)
            printf("%-20s remedy: %s\n", "", remedy);
        return;
    }
    json_object *row = json_put_object(findings->rows, NULL);
    json_put_text(row, "grade", words[grade]);
    json_put_text(row, "topic", topic);
    json_put_text(row, "finding", text);
    if (remedy)
        json_put_text(row, "remedy", remedy);
}

static void examine_libunwind(struct findings *findings, const struct library *library) {
    const struct library_file *last = &library->files[library->count - 1];
    if (strstr(last->name, "libunwind-"))
        findings_add(findings, GRADE_FINE, "libunwind", "%s", last->path);
    else
        findings_add(findings, GRADE_LIMITS, "libunwind",
                     "not found, so native stacks will lack frames; install it (libunwind8 on "
                     "Debian), or use sampler's packages, which carry it");
}

void examine_installation(struct findings *findings) {
    struct library library;
    struct error why;
    if (library_find_all(&library, &why)) {
        findings_add(findings, GRADE_FINE, "agent", "%s", library.files[0].path);
        examine_libunwind(findings, &library);
    } else {
        findings_add(findings, GRADE_BLOCKS, "agent", "%s", why.text);
    }
    if (libcurl_load(&why))
        findings_add(findings, GRADE_FINE, "libcurl", "found, for sampler push");
    else
        findings_add(findings, GRADE_LIMITS, "libcurl", "%s", why.text);
}

static bool examine_target(struct target *target, void *findings, struct error *err) {
    struct mapped mapped;
    if (!ready_await(&target->process, &mapped, err))
        return false;
    examine_installation(findings);
    examine_system(findings, &target->process);
    examine_jvm(findings, target, &mapped);
    examine_symbols(findings, &target->process, "*");
    return true;
}

static bool examine_machine(struct findings *findings, struct error *err) {
    struct process self;
    if (!process_open(&self, getpid(), err))
        return false;
    examine_installation(findings);
    examine_system(findings, &self);
    examine_symbols(findings, &self, "libc[.-]*");
    process_close(&self);
    if (!findings->rows)
        puts("\nsampler doctor PID examines a JVM too: its flags, limits and libraries.");
    return true;
}

enum status doctor_run(const struct request *request, struct error *err) {
    struct findings findings = {.rows = request->json ? json_object_new_array() : NULL};
    bool done = request->operand_count ? target_run(request->operands[0], examine_target, &findings,
                                                    err) == STATUS_DONE
                                       : examine_machine(&findings, err);
    if (!done)
        json_object_put(findings.rows);
    done = done && (!findings.rows || json_print(stdout, findings.rows, err));
    return done && !findings.counts[GRADE_BLOCKS] ? STATUS_DONE : STATUS_FAILED;
}
