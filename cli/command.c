#include "cli/command.h"

#include "cli/calls.h"
#include "cli/choice.h"
#include "cli/convert.h"
#include "cli/counters/counters.h"
#include "cli/diff.h"
#include "cli/doctor/doctor.h"
#include "cli/live/ps.h"
#include "cli/live/record.h"
#include "cli/live/run.h"
#include "cli/live/status.h"
#include "cli/live/steer.h"
#include "cli/manual/manual.h"
#include "cli/push/push.h"
#include "cli/top/top.h"
#include "common/ascii.h"
#include "common/options.h"
#include "common/units.h"
#include "common/version.h"
#include <errno.h>
#include <string.h>

#define ABOUT_FILE                                                                              \
    "FILE is a JFR recording of sampler, the JDK or async-profiler, finished or not, gzipped\n" \
    "or not; a folder of them; or - for standard input. Several are merged."
#define ABOUT_PID "PID may also be a unique part of the main class's name."
#define ABOUT_OPTIONS "\nOPTIONS are the agent's, as in interval=1ms; sampler --help lists them."
#define ABOUT_OUT "\nWithout -o, it prints the report. OUT's ending picks the format."

enum {
    READING = FLAGS_VIEW | FLAGS_FILTER | FLAGS_ARRANGE | FLAGS_TEXT,
    PRODUCING = READING | FLAGS_OUTPUT,
};

const struct command commands[] = {
    {"ps", "List the JVMs, and which are being sampled", "[PID]",
     "It attaches to none of them. A PID, or a part of a name, narrows the list.",
     TAKES_PID_OR_NOTHING, FLAGS_JSON, ps_run},
    {"record", "Sample a running JVM until the time is up or Ctrl-C", "PID [OPTIONS]",
     "Without OPTIONS, it follows a recording that is under way.\n" ABOUT_PID ABOUT_OPTIONS
         ABOUT_OUT,
     TAKES_PID_AND_OPTIONS, PRODUCING | FLAGS_DURATION, record_run},
    {"run", "Run a command, and sample every JVM that it starts", "[OPTIONS] -- COMMAND...",
     "The exit status is the command's." ABOUT_OPTIONS ABOUT_OUT, TAKES_COMMAND, PRODUCING,
     run_run},
    {"top", "Show the hottest methods and threads of a running JVM, live", "PID [OPTIONS]",
     "It follows the JVM's recording, or makes one of its own, and shows the last 10s.\n" ABOUT_PID
         ABOUT_OPTIONS,
     TAKES_PID_AND_OPTIONS, FLAGS_VIEW | FLAGS_TEXT | FLAGS_DURATION | FLAGS_LAST, top_run},
    {"start", "Start a recording that the JVM itself writes or keeps", "PID [OPTIONS]",
     ABOUT_PID ABOUT_OPTIONS, TAKES_PID_AND_OPTIONS, FLAGS_DURATION, steer_start},
    {"set", "Change a recording's options, without a gap", "PID OPTIONS",
     ABOUT_PID
     "\nOPTIONS may be interval, java, native, wait, thread, slow, counters, compiler-counters,\n"
     "calls, hot-*, alloc, live and lock.",
     TAKES_PID_AND_OPTIONS, 0, steer_set},
    {"status", "Print a recording's settings and health", "PID", ABOUT_PID, TAKES_PID, FLAGS_JSON,
     status_run},
    {"dump", "Write out a recording's ring; sampling goes on", "PID", ABOUT_PID ABOUT_OUT,
     TAKES_PID, PRODUCING | FLAGS_LAST, record_dump},
    {"stream", "Write a recording's chunks to standard output, as they come", "PID", ABOUT_PID,
     TAKES_PID, FLAGS_DURATION, record_stream},
    {"stop", "End a recording", "PID", ABOUT_PID, TAKES_PID, 0, steer_stop},
    {"report", "Print totals, the hottest methods, states, threads, tags and health", "FILE...",
     ABOUT_FILE, TAKES_FILES, READING, convert_run_report},
    {"convert", "Write recordings in another format", "FILE... -o OUT",
     ABOUT_FILE "\nOUT's ending picks the format, as in app.html.", TAKES_FILES, PRODUCING,
     convert_run},
    {"diff", "Compare two recordings, as text or a differential flame graph", "BEFORE AFTER",
     "Each is a recording or a folder of them. -o OUT.html writes the flame graph.", TAKES_FILES,
     READING | FLAGS_DIFF | FLAGS_JSON, diff_run},
    {"calls", "Print the exact counts of the agent's option calls", "PID|FILE...",
     "Recordings also give each method's CPU time, with that of all it calls.\n" ABOUT_PID,
     TAKES_FILES, FLAGS_JSON, calls_run},
    {"counters", "Print the counters of a JVM or a recording", "PID|FILE [GLOB]",
     "It reads a JVM's hsperfdata file, and does not attach.\n" ABOUT_PID, TAKES_FILES,
     FLAGS_COUNTERS | FLAGS_JSON, counters_run},
    {"push", "Send profiles to a Pyroscope server", "PID|FILE [OPTIONS] --url URL --name APP",
     "It follows the JVM's recording, or makes one of its own, until SIGTERM or the JVM's end.\n"
     "It sends each of the views cpu, wall, alloc and lock that is recorded, or only --view.\n"
     "Credentials come from SAMPLER_PUSH_TOKEN, or SAMPLER_PUSH_USER and SAMPLER_PUSH_PASSWORD;\n"
     "with _FILE at its end, each of these names a file instead.\n" ABOUT_PID ABOUT_OPTIONS,
     TAKES_PID_AND_OPTIONS, FLAGS_PUSH | FLAGS_DURATION | FLAGS_VIEW | FLAGS_FILTER, push_run},
    {"doctor", "Say what will limit a profile here, and the remedies", "[PID]",
     "With a PID, it examines that JVM too, and does not attach. The exit status is 1 if\n"
     "something blocks sampling.\n" ABOUT_PID,
     TAKES_PID_OR_NOTHING, FLAGS_JSON, doctor_run},
    {0},
};

static const struct choices command_choices = CHOICES("command", commands);

static void print_overview(FILE *out) {
    fputs("sampler: " COMMAND_SUMMARY "\n\n", out);
    fputs("Usage: " COMMAND_USAGE("       ") "\nCommands:\n", out);
    choice_print(out, &command_choices, 2, 10);
    fputs("\n" COMMAND_EXAMPLES "\nThe agent's options, joined by commas:\n", out);
    options_print(out, false);
    fputs("\nExit status: " COMMAND_STATUSES "\n", out);
}

static bool check_operands(const struct command *command, const struct request *request,
                           struct error *err) {
    size_t count = request->operand_count;
    if (command->takes == TAKES_COMMAND && !*request->command)
        error_set(err, "run: needs -- and then a command");
    else if (command->takes != TAKES_COMMAND && command->takes != TAKES_PID_OR_NOTHING &&
             count == 0)
        error_set(err, "%s: needs %s", command->name,
                  strchr(command->operands, '|')  ? "a JVM or a recording"
                  : command->takes == TAKES_FILES ? "a recording"
                                                  : "a JVM, as sampler ps lists them");
    else if ((command->takes == TAKES_PID || command->takes == TAKES_PID_OR_NOTHING) && count > 1)
        error_set(err, "%s: is one word too many", request->operands[1]);
    else
        return true;
    return error_set(err, "%s; use sampler %s %s", err->text, command->name, command->operands);
}

/* Refuses a time that stands alone, as in `record shop 30s`. */
static bool check_times(const struct command *command, const struct request *request,
                        struct error *err) {
    if (command->takes == TAKES_FILES || command->takes == TAKES_PID_OR_NOTHING ||
        (command->takes == TAKES_COMMAND && !*request->command))
        return true;
    for (size_t i = command->takes != TAKES_COMMAND; i < request->operand_count; i++) {
        const char *word = request->operands[i], *before = i ? request->operands[i - 1] : "";
        const char *unit = *word && !word[strspn(word, ASCII_DIGITS)] ? "s" : "";
        int64_t nanos = SECOND;
        if ((*before && before[strlen(before) - 1] == '=') ||
            (!*unit && units_parse_duration(word, &nanos)))
            continue;
        const char *name = nanos < SECOND && command->takes != TAKES_PID ? "interval="
                           : command->flag_groups & FLAGS_DURATION       ? "-d "
                           : command->flag_groups & FLAGS_LAST           ? "--last "
                           : command->takes == TAKES_COMMAND             ? "duration="
                           : command->takes == TAKES_PID_AND_OPTIONS     ? "interval="
                                                                         : NULL;
        if (name)
            return error_set(err, "%s: does not say what the time is for; did you mean %s%s%s?",
                             word, name, word, unit);
    }
    return true;
}

static enum status run_command(const struct command *command, int argc, char **argv,
                               struct error *err) {
    struct request request;
    int own = command->takes == TAKES_COMMAND ? 0 : argc;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    if (!flags_parse(&request, command->flag_groups, own, argv, err)) {
        if (command->takes == TAKES_COMMAND && own == argc)
            error_set(err, "%s (a command goes after --)", err->text);
        return STATUS_BAD_USAGE;
    }
    request.command = argv + own + (own < argc);
    if (request.help) {
        printf("Usage: sampler %s [FLAGS] %s\n\n%s.\n%s\n\nFlags:\n", command->name,
               command->operands, command->help, command->details);
        flags_print(stdout, command->flag_groups);
        return STATUS_DONE;
    }
    return check_times(command, &request, err) && check_operands(command, &request, err)
               ? command->run(&request, err)
               : STATUS_BAD_USAGE;
}

static enum status run_flag(const char *word, struct error *err) {
    enum { HELP, VERSION, MAN, COMPLETION };
    static const struct choice rows[] = {[HELP] = {"--help", ""},
                                         [VERSION] = {"--version", ""},
                                         [MAN] = {"--man", ""},
                                         [COMPLETION] = {"--completion", ""},
                                         {0}};
    int index = strcmp(word, "-h") == 0 || strcmp(word, "help") == 0
                    ? HELP
                    : choice_find(&(struct choices)CHOICES("flag", rows), "", word, err);
    if (index == HELP)
        print_overview(stdout);
    else if (index == VERSION)
        printf("sampler %s\n", version_string);
    else if (index == MAN)
        manual_print(stdout);
    else if (index == COMPLETION)
        completion_print(stdout);
    return index < 0 ? STATUS_BAD_USAGE : STATUS_DONE;
}

static enum status dispatch(int argc, char **argv, struct error *err) {
    bool asks_help = strcmp(argv[0], "help") == 0;
    if (argv[0][0] == '-' || (asks_help && argc == 1))
        return run_flag(argv[0], err);
    int index = choice_find(&command_choices, "", argv[asks_help], err);
    if (index < 0)
        return STATUS_BAD_USAGE;
    if (asks_help)
        return run_command(&commands[index], 2, (char *[]){argv[1], "--help", NULL}, err);
    return run_command(&commands[index], argc, argv, err);
}

enum status command_main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_BAD_USAGE;
    }
    struct error err = {0};
    enum status status = dispatch(argc - 1, argv + 1, &err);
    if (status == STATUS_DONE && fflush(stdout) != 0) {
        error_set(&err, "standard output: cannot write: %s", strerror(errno));
        status = STATUS_FAILED;
    }
    if (status != STATUS_DONE && *err.text)
        fprintf(stderr, "sampler: %s\n", err.text);
    return status;
}
