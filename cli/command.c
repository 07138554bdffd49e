#include "cli/command.h"

#include "cli/choice.h"
#include "cli/convert.h"
#include "common/options.h"
#include <errno.h>
#include <string.h>

static const struct command {
    const char *name, *help;
    const char *operands, *details;
    unsigned flag_groups;
    enum status (*run)(const struct request *request, struct error *err);
} commands[] = {
    {"report", "Print totals, the hottest methods, states, threads, VM tags and health", "FILE...",
     "FILE is a JFR recording, finished or not, or - for standard input. Several are merged.",
     FLAGS_PROFILE | FLAGS_TEXT, convert_run_report},
    {"convert", "Write recordings in another format", "FILE... -o OUT",
     "FILE is a JFR recording, finished or not, or - for standard input. Several are merged.\n"
     "OUT's ending picks the format, as in app.collapsed.",
     FLAGS_PROFILE | FLAGS_OUTPUT, convert_run},
    {0},
};

static const struct choices command_choices = CHOICES("command", commands);

static void print_overview(FILE *out) {
    fputs("sampler: a sampling profiler for HotSpot JVMs, with Java and native stacks\n"
          "\n"
          "Usage: sampler COMMAND [FLAGS] ...\n"
          "       sampler COMMAND --help\n"
          "       sampler --version\n"
          "\n"
          "Commands:\n",
          out);
    choice_print(out, &command_choices, 2, 10);
    fputs("\n"
          "Record with the agent, then read the file:\n"
          "  java -agentpath:/path/to/libsampler.so=interval=10ms,file=app.jfr -jar app.jar\n"
          "  sampler report app.jfr\n"
          "  sampler convert app.jfr -o app.collapsed\n"
          "\n"
          "The agent's options, joined by commas:\n",
          out);
    options_print(out, false);
    fputs("\nExit status: 0 done, 1 failed, 2 bad usage.\n", out);
}

static enum status run_command(const struct command *command, int argc, char **argv,
                               struct error *err) {
    struct request request;
    if (!flags_parse(&request, command->flag_groups, argc, argv, err))
        return STATUS_BAD_USAGE;
    if (request.help) {
        printf("Usage: sampler %s [FLAGS] %s\n\n%s.\n%s\n\nFlags:\n", command->name,
               command->operands, command->help, command->details);
        flags_print(stdout, command->flag_groups);
        return STATUS_DONE;
    }
    if (request.operand_count == 0) {
        error_set(err, "%s: needs a recording; use sampler %s %s", command->name, command->name,
                  command->operands);
        return STATUS_BAD_USAGE;
    }
    return command->run(&request, err);
}

static enum status run_flag(const char *word, struct error *err) {
    enum { HELP, VERSION };
    static const struct choice rows[] = {
        [HELP] = {"--help", ""}, [VERSION] = {"--version", ""}, {0}};
    int index = strcmp(word, "-h") == 0 || strcmp(word, "help") == 0
                    ? HELP
                    : choice_find(&(struct choices)CHOICES("flag", rows), "", word, err);
    if (index == HELP)
        print_overview(stdout);
    else if (index == VERSION)
        puts("sampler " SAMPLER_VERSION);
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
    struct error err;
    enum status status = dispatch(argc - 1, argv + 1, &err);
    if (status == STATUS_DONE && fflush(stdout) != 0) {
        error_set(&err, "standard output: cannot write: %s", strerror(errno));
        status = STATUS_FAILED;
    }
    if (status != STATUS_DONE)
        fprintf(stderr, "sampler: %s\n", err.text);
    return status;
}
