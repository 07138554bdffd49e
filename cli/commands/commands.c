#include "cli/commands/commands.h"

#include "cli/args/aliases.h"
#include "cli/args/manual.h"
#include "cli/args/operands.h"
#include "common/option_equivalents.h"
#include "common/options.h"
#include "common/version.h"
#include <stdlib.h>
#include <string.h>

#define ABOUT_FILE                                                                              \
    "FILE is a JFR recording, finished or not, or pprof or collapsed stacks, gzipped or not;\n" \
    "a folder of them; or - for standard input. Several are merged."
#define ABOUT_PID "PID may also be a unique part of the main class's name."
#define ABOUT_OPTIONS "\nOPTIONS are the agent's, as in interval=1ms; sampler --help lists them."
#define ABOUT_OUT "\nWithout -o, it prints the report. OUT's ending picks the format."

enum {
    READING = FLAGS_VIEW | FLAGS_FILTER | FLAGS_ARRANGE | FLAGS_TEXT,
    REPORTING = READING | FLAGS_SITES | FLAGS_HEALTH,
    PRODUCING = REPORTING | FLAGS_OUTPUT,
};

/* Drives dispatch, --help, the man page and completion. Ends with a row of zeros. */
static const struct command commands[] = {
    {"ps", "List the JVMs, and which are being sampled", "[PID]",
     "It attaches to none of them. A PID, or a part of a name, narrows the list.",
     TAKES_PID_OR_NOTHING, FLAGS_JSON, ps_command},
    {"record", "Sample a running JVM until the time is up or Ctrl-C", "PID [OPTIONS]",
     "Without OPTIONS, it samples as the JVM's own recording does, if there is one.\n" ABOUT_PID
         ABOUT_OPTIONS ABOUT_OUT,
     TAKES_PID_AND_OPTIONS, PRODUCING | FLAGS_DURATION | FLAGS_CACHE | FLAGS_EVENTS | FLAGS_FILE,
     record_command},
    {"run", "Run a command, and sample every JVM that it starts", "[OPTIONS] -- COMMAND...",
     "The exit status is the command's." ABOUT_OPTIONS ABOUT_OUT, TAKES_COMMAND,
     PRODUCING | FLAGS_EVENTS | FLAGS_FILE, run_command},
    {"top", "Show the hottest sites, methods and threads of a running JVM, live", "PID [OPTIONS]",
     "It shows the last 10s. Without OPTIONS, it samples as the JVM's own recording "
     "does.\n" ABOUT_PID ABOUT_OPTIONS,
     TAKES_PID_AND_OPTIONS,
     FLAGS_VIEW | FLAGS_TEXT | FLAGS_SITES | FLAGS_DURATION | FLAGS_LAST | FLAGS_EVENTS,
     top_command},
    {"start", "Start a recording that the JVM itself writes or keeps", "PID [OPTIONS]",
     ABOUT_PID ABOUT_OPTIONS, TAKES_PID_AND_OPTIONS, FLAGS_DURATION | FLAGS_EVENTS | FLAGS_FILE,
     start_command},
    {"set", "Change a recording's options, without a gap", "PID OPTIONS",
     ABOUT_PID
     "\nOPTIONS may be the intervals, thread, and those of each kind of event, such as alloc.",
     TAKES_PID_AND_OPTIONS, 0, set_command},
    {"status", "Print a recording's settings and health, and list the other consumers", "PID",
     ABOUT_PID, TAKES_PID, FLAGS_JSON, status_command},
    {"dump", "Write out a recording's ring; sampling goes on", "PID", ABOUT_PID ABOUT_OUT,
     TAKES_PID, PRODUCING | FLAGS_LAST | FLAGS_FILE, dump_command},
    {"stream", "Write a recording's chunks to standard output, as they come", "PID [OPTIONS]",
     "Without OPTIONS, it follows a recording that is under way.\n" ABOUT_PID ABOUT_OPTIONS,
     TAKES_PID_AND_OPTIONS, FLAGS_DURATION, stream_command},
    {"stop", "End a recording", "PID", ABOUT_PID, TAKES_PID, 0, stop_command},
    {"report", "Print findings, then the hottest sites, methods and thread pools", "FILE...",
     ABOUT_FILE, TAKES_FILES, REPORTING | FLAGS_JSON, report_command},
    {"convert", "Write recordings in another format", "FILE... -o OUT",
     ABOUT_FILE "\nOUT's ending picks the format, as in app.html.", TAKES_FILES, PRODUCING,
     convert_command},
    {"diff", "Compare two recordings, as text or a differential flame graph", "BEFORE AFTER",
     "Each is a recording or a folder of them. -o OUT.html writes the flame graph.", TAKES_FILES,
     READING | FLAGS_DIFF | FLAGS_JSON, diff_command},
    {"calls", "Print the exact counts of the agent's option calls", "PID|FILE...",
     "Recordings also give each method's CPU time, with that of all it calls.\n" ABOUT_PID,
     TAKES_FILES, FLAGS_JSON, calls_command},
    {"counters", "Print the counters of a JVM or a recording", "PID|FILE [GLOB]",
     "It reads a JVM's hsperfdata file, and does not attach.\n" ABOUT_PID, TAKES_FILES,
     FLAGS_COUNTERS | FLAGS_JSON, counters_command},
    {"push", "Send profiles to a Pyroscope server", "PID|FILE [OPTIONS] --url URL --name APP",
     "It runs until SIGTERM or the JVM's end. Without OPTIONS, it samples as the JVM's own\n"
     "recording does, if there is one.\n"
     "It sends each recorded view that Pyroscope has a profile type for, or only --view.\n"
     "Credentials come from SAMPLER_PUSH_TOKEN, or SAMPLER_PUSH_USER and SAMPLER_PUSH_PASSWORD;\n"
     "with _FILE at its end, each of these names a file instead.\n" ABOUT_PID ABOUT_OPTIONS,
     TAKES_PID_AND_OPTIONS, FLAGS_PUSH | FLAGS_DURATION | FLAGS_VIEW | FLAGS_FILTER, push_command},
    {"doctor", "Say what will limit a profile here, and the remedies", "[PID]",
     "With a PID, it examines that JVM too, and does not attach. The exit status is 1 if\n"
     "something blocks sampling.\n" ABOUT_PID,
     TAKES_PID_OR_NOTHING, FLAGS_JSON, doctor_command},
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

static enum exit_status parse_and_run(const struct command *command, int argc, char **argv,
                                      bool lacks_command, struct error *err) {
    struct args args;
    int own = command->takes == TAKES_COMMAND ? 0 : argc;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    if (!flags_parse(&args, command->flag_groups, own, argv, err)) {
        if (command->takes == TAKES_COMMAND && own == argc)
            error_set(err, "%s (a command goes after --)", err->text);
        return STATUS_BAD_USAGE;
    }
    args.command = argv + own + (own < argc);
    args.convert.command = command->takes == TAKES_COMMAND ? args.command : NULL;
    if (!args.convert.command && command->takes != TAKES_FILES && args.operand_count)
        args.convert.jvm_operand = args.operands[0];
    if (args.help) {
        printf("Usage: sampler %s [FLAGS] %s\n\n%s.\n%s\n\nFlags:\n", command->name,
               command->operands, command->help, command->details);
        flags_print(stdout, command->flag_groups);
        return STATUS_DONE;
    }
    struct alias_storage storage = {.operands = NULL};
    args.aliases.lacks_command = lacks_command;
    enum exit_status status =
        operands_check(command, &args, err) && aliases_apply(command, &args, &storage, err)
            ? command->run(&args, err)
            : STATUS_BAD_USAGE;
    free(storage.operands);
    return status;
}

/* Runs the command that is the word at `place`, or `record` if that is past the last word. */
static enum exit_status run_reordered(int argc, char **argv, int place, struct error *err) {
    char **words = calloc((size_t)argc + 2, sizeof *words);
    if (!words) {
        error_out_of_memory(err);
        return STATUS_FAILED;
    }
    int count = 1;
    words[0] = place < argc ? argv[place] : "record";
    for (int i = 0; i < argc; i++)
        if (i != place)
            words[count++] = argv[i];
    enum exit_status status =
        parse_and_run(&commands[choice_find(&command_choices, "", words[0], err)], count, words,
                      place == argc, err);
    free(words);
    return status;
}

static enum exit_status run_flag(const char *word, struct error *err) {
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
        manual_print(stdout, commands);
    else if (index == COMPLETION)
        completion_print(stdout, commands);
    else
        option_equivalents_explain(word, NULL, err);
    return index < 0 ? STATUS_BAD_USAGE : STATUS_DONE;
}

static enum exit_status dispatch(int argc, char **argv, struct error *err) {
    bool asks_help = strcmp(argv[0], "help") == 0;
    int place = aliases_find_command(argc, argv);
    if (place >= 0)
        return run_reordered(argc, argv, place, err);
    if (argv[0][0] == '-' || (asks_help && argc == 1))
        return run_flag(argv[0], err);
    int index = choice_find(&command_choices, "", argv[asks_help], err);
    if (index < 0) {
        /* In jcmd's lines, the command comes after the JVM's name. */
        bool is_jcmds = argc > 1 && strncmp(argv[1], "JFR.", strlen("JFR.")) == 0;
        option_equivalents_explain(argv[asks_help || is_jcmds], NULL, err);
        return STATUS_BAD_USAGE;
    }
    if (asks_help)
        return parse_and_run(&commands[index], 2, (char *[]){argv[1], "--help", NULL}, false, err);
    return parse_and_run(&commands[index], argc, argv, false, err);
}

enum exit_status command_main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_BAD_USAGE;
    }
    struct error err = {0};
    enum exit_status status = dispatch(argc - 1, argv + 1, &err);
    if (status == STATUS_DONE && fflush(stdout) != 0) {
        error_writing_stdout(&err);
        status = STATUS_FAILED;
    }
    if (status != STATUS_DONE && *err.text)
        fprintf(stderr, "sampler: %s\n", err.text);
    return status;
}
