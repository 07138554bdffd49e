/* Describes a command, for parsing its operands and for --help, the man page and completion. */
#pragma once
#include "cli/args/flags.h"
#include "cli/base/exit_status.h"

/* The kinds of operands that a command takes. */
enum operand_kind {
    TAKES_FILES,
    TAKES_PID,
    TAKES_PID_OR_NOTHING,
    TAKES_PID_AND_OPTIONS,
    TAKES_COMMAND
};

struct command {
    const char *name, *help;
    const char *operands, *details;
    enum operand_kind takes;
    unsigned flag_groups;
    enum exit_status (*run)(const struct args *args, struct error *err);
};

#define COMMAND_SUMMARY "a sampling profiler for HotSpot JVMs, with Java and native stacks"
#define COMMAND_USAGE(indent)                                                \
    "sampler COMMAND [FLAGS] ...\n" indent "sampler COMMAND --help\n" indent \
    "sampler --version | --man | --completion\n"
#define COMMAND_EXAMPLES                                                                 \
    "Sample a JVM that is running:\n"                                                    \
    "  sampler record shop -d 30s\n"                                                     \
    "\n"                                                                                 \
    "Or record with the agent, then read the file:\n"                                    \
    "  java -agentpath:/path/to/libsampler.so=interval=10ms,file=app.jfr -jar app.jar\n" \
    "  sampler report app.jfr\n"                                                         \
    "  sampler convert app.jfr -o app.html\n"
#define COMMAND_STATUSES "0 done, 1 failed, 2 bad usage, 3 a diff went over --fail-above."
