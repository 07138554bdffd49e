/* The processor and C library of a JVM, and whether the agent can be loaded there. */
#pragma once
#include "cli/attach/mappings.h"

/* What cannot be read is 0, and passes the checks. */
struct platform {
    unsigned machine; /* ELF's EM_ number. */
    bool is_32_bit, is_musl;
    int glibc; /* The N of 2.N. */
};

/* What the agent's file needs. */
struct platform platform_of_agent(const char *path);

struct platform platform_of_jvm(const struct process *process, const struct mappings *mappings);

/* What a program will run on, if we start it. */
struct platform platform_of_program(const char *path);

/* Such as "x86-64". */
const char *platform_processor(const struct platform *platform);

/* Each error's text goes on from the name of the JVM: "is a JVM for arm64, and ...". */
bool platform_check_processor(const struct platform *jvm, const struct platform *agent,
                              struct error *err);
bool platform_check_libc(const struct platform *jvm, const struct platform *agent,
                         struct error *err);

/* Makes both checks against the agent's file. */
bool platform_check(const struct platform *jvm, const char *agent_path, struct error *err);
