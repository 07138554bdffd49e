#include "cli/attach/launch.h"
#include "cli/attach/library.h"
#include "cli/attach/perfdata.h"
#include "cli/attach/platform.h"
#include "cli/attach/process_fs.h"
#include "cli/attach/readiness.h"
#include "cli/client/doctor/findings.h"
#include "common/control.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRELOAD "-agentpath:/path/to/libsampler.so=start=off"

enum { OLDEST_JAVA = 8, NEWEST_JAVA = 27, FIRST_TO_WARN_OF_AGENTS = 21 };

/* Returns the major version, or 0 if the JVM does not publish it. */
static long examine_version(struct findings *findings, const struct target *target,
                            const struct mappings *mappings) {
    struct buffer perfdata = {0};
    bool publishes = perfdata_read(&target->process, mappings, &perfdata);
    const char *text = publishes ? perfdata_text(&perfdata, "java.property.java.version") : NULL;
    long version = text ? strtol(text + (strncmp(text, "1.", 2) == 0 ? 2 : 0), NULL, 10) : 0;
    if (version && version < OLDEST_JAVA)
        findings_add(findings, GRADE_BLOCKS, "jvm", "Java %.40s; use HotSpot %d to %d", text,
                     OLDEST_JAVA, NEWEST_JAVA);
    else if (version > NEWEST_JAVA)
        findings_add(findings, GRADE_LIMITS, "jvm",
                     "Java %.40s is newer than %d, so only what passes the agent's checks is "
                     "recorded; use a newer sampler",
                     text, NEWEST_JAVA);
    else
        findings_add(findings, GRADE_FINE, "jvm", "%d (%s): HotSpot%s%.40s, with %ld threads",
                     target->process.pid, target->name.text, text ? ", Java " : "",
                     text ? text : "", target->process.threads);
    if (!publishes)
        findings_add(findings, GRADE_LIMITS, "counters",
                     "it has no hsperfdata file, which sampler counters PID reads and which gives "
                     "its version; drop -XX:+PerfDisableSharedMem and -XX:-UsePerfData");
    buffer_free(&perfdata);
    return version;
}

static void examine_platform(struct findings *findings, const struct process *process,
                             const struct mappings *mappings) {
    char path[PATH_MAX];
    struct error why;
    if (!library_find_agent(path, &why))
        return;
    struct platform jvm = platform_of_jvm(process, mappings), agent = platform_of_agent(path);
    /* An agent that is loaded already may be another build than ours. */
    if (mappings->has_agent && !platform_check(&jvm, path, &why))
        return;
    if (!platform_check_processor(&jvm, &agent, &why))
        findings_add(findings, GRADE_BLOCKS, "processor", "it %s", why.text);
    else if (!platform_check_libc(&jvm, &agent, &why))
        findings_add(findings, GRADE_BLOCKS, "glibc", "it %s", why.text);
    else if (jvm.is_musl)
        findings_add(findings, GRADE_FINE, "glibc", "not needed: it runs on musl");
    else if (jvm.glibc)
        findings_add(findings, GRADE_FINE, "glibc", "2.%d, and the agent needs 2.%d", jvm.glibc,
                     agent.glibc);
}

static void examine_agent(struct findings *findings, struct target *target,
                          const struct launch *launch) {
    if (!target_poll_status(target)) {
        if (launch_agent(launch) && strstr(launch_agent(launch), "control=off"))
            findings_add(findings, GRADE_BLOCKS, "attach",
                         "the agent has control=off, so the tool cannot reach it; restart the JVM "
                         "without that option");
        else
            findings_add(findings, GRADE_LIMITS, "attach",
                         "the agent is loaded, but its socket does not answer, so the tool must "
                         "attach; let the JVM write to the socket's folder");
        return;
    }
    findings_add(findings, GRADE_FINE, "attach", "not needed: the agent is loaded, and %s",
                 target_is_recording(target) ? "recording" : "idle");
    const char *refusal = target_value(target, "unavailable");
    if (*refusal)
        findings_add(findings, GRADE_BLOCKS, "recording", "%s", refusal);
    if (*target_value(target, "waiting"))
        findings_add(findings, GRADE_LIMITS, "recording", "%s; sampler top shows that thread",
                     target_value(target, "waiting"));
    for (const char *key = (const char *)target->reply.data; *key; key = control_next(key))
        if (strcmp(key, "warning") == 0 && !(*refusal && strstr(control_value(key), refusal)))
            findings_add(findings, GRADE_LIMITS, "recording", "%s", control_value(key));
}

static bool has_listener(const struct process *process) {
    char path[64];
    snprintf(path, sizeof path, JVM_FOLDER "/.java_pid%d", process->inner_pid);
    int fd = process_fs_find(process, path);
    return fd >= 0 && close(fd) == 0;
}

static void examine_attach(struct findings *findings, const struct process *process,
                           const struct mappings *mappings, const struct launch *launch,
                           long version) {
    static const char *const dynamic = "EnableDynamicAgentLoading";
    struct error why;
    if (!has_listener(process) && !readiness_check_sigquit(process, mappings, &why))
        findings_add(findings, GRADE_BLOCKS, "attach", "%s", why.text);
    else if (!has_listener(process) && !process_fs_can_write(process, JVM_FOLDER, false))
        findings_add(findings, GRADE_BLOCKS, "attach",
                     "it cannot write to its " JVM_FOLDER "; give it one that it can, or start it "
                     "with " PRELOAD ",control=FOLDER");
    else if (readiness_flag(process, mappings, dynamic, VM_FLAG_ON) == VM_FLAG_OFF)
        findings_add(findings, GRADE_BLOCKS, "attach",
                     "dynamic agents are disabled; start the JVM with -XX:+%s, or with " PRELOAD,
                     dynamic);
    else if (version >= FIRST_TO_WARN_OF_AGENTS &&
             launch_flag(launch, dynamic, VM_FLAG_OFF) == VM_FLAG_OFF)
        findings_add(findings, GRADE_LIMITS, "attach",
                     "possible, but the JVM will print a warning; start it with -XX:+%s, or "
                     "with " PRELOAD,
                     dynamic);
    else
        findings_add(findings, GRADE_FINE, "attach", "possible");
}

static void examine_flags(struct findings *findings, const struct process *process,
                          const struct mappings *mappings, const struct launch *launch) {
    static const char *const inexact =
        "DebugNonSafepoints was off at the start, so in code that was compiled before an attach, "
        "inlined methods are not told apart; start the JVM with "
        "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints";
    static const struct {
        const char *name;
        enum vm_flag unwanted, preset;
        const char *text;
    } rows[] = {
        {"CheckJNICalls", VM_FLAG_ON, VM_FLAG_OFF,
         "JNI calls are checked, which slows them and makes the JVM print a notice about the "
         "agent's signal handlers; drop -Xcheck:jni"},
        {"UseCompiler", VM_FLAG_OFF, VM_FLAG_ON,
         "nothing is compiled, so the profile is that of the interpreter; drop -Xint"},
    };
    /* The agent turns this flag on when it loads. So after an attach, only the launch options show
     * whether it was on from the start. */
    static const char *const exact = "DebugNonSafepoints";
    enum vm_flag preset = launch_agent(launch) ? VM_FLAG_ON : VM_FLAG_OFF;
    bool is_fine = readiness_flag(process, mappings, exact, preset) != VM_FLAG_OFF &&
                   !(mappings->has_agent && launch_flag(launch, exact, preset) == VM_FLAG_OFF);
    if (!is_fine)
        findings_add(findings, GRADE_LIMITS, "flags", "%s", inexact);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (readiness_flag(process, mappings, rows[i].name, rows[i].preset) != rows[i].unwanted)
            continue;
        findings_add(findings, GRADE_LIMITS, "flags", "%s", rows[i].text);
        is_fine = false;
    }
    if (is_fine)
        findings_add(findings, GRADE_FINE, "flags", "none was found that limits a profile");
}

/* If a process is not dumpable, the kernel makes root the owner of its files in /proc. */
static void examine_dumpable(struct findings *findings, const struct process *process) {
    struct stat status;
    if (process->uid != 0 && fstatat(process->proc, "syscall", &status, 0) == 0 &&
        status.st_uid != process->uid)
        findings_add(findings, GRADE_LIMITS, "dumpable",
                     "the process is not, so blocked threads lack their native frames; run a java "
                     "that has no file capabilities and does not change its user");
}

void examine_jvm(struct findings *findings, struct target *target,
                 const struct mappings *mappings) {
    struct launch launch;
    launch_read(&target->process, &launch);
    long version = examine_version(findings, target, mappings);
    examine_platform(findings, &target->process, mappings);
    if (mappings->has_agent)
        examine_agent(findings, target, &launch);
    else
        examine_attach(findings, &target->process, mappings, &launch, version);
    examine_flags(findings, &target->process, mappings, &launch);
    examine_dumpable(findings, &target->process);
    launch_free(&launch);
}
