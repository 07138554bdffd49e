#include "cli/args/manual.h"
#include "common/option_table.h"
#include <string.h>

/* The fixed part of the script, which calls the generated functions. An empty reply makes bash
 * complete file names. Any user can choose a JVM's name, so only names without special characters
 * are offered. */
static const char *const script =
    "_sampler() {\n"
    "    local word=$2 before=$3 command=${COMP_WORDS[1]} words='' i\n"
    "    COMPREPLY=()\n"
    "    for ((i = 2; i < COMP_CWORD; i++)); do\n"
    "        [[ ${COMP_WORDS[i]} != -- ]] || return 0\n"
    "    done\n"
    "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then\n"
    "        words=$(_sampler_commands)\n"
    "    elif [[ $before == -* ]] && words=$(_sampler_values \"$command $before\"); then\n"
    "        :\n"
    "    elif [[ $word == -* ]]; then\n"
    "        words=$(_sampler_flags \"$command\")\n"
    "    elif ((COMP_CWORD == 2)) && _sampler_takes_pid \"$command\"; then\n"
    "        words=$(\"$1\" ps 2>/dev/null |\n"
    "            awk 'NR > 1 { print $1; if ($NF ~ /^[A-Za-z0-9_.-]+$/) print $NF }')\n"
    "    elif [[ $3 != = ]] && _sampler_takes_options \"$command\"; then\n"
    "        words=$(_sampler_options)\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace\n"
    "}\n"
    "\n"
    "complete -o default -F _sampler sampler\n";

static void print_flags(FILE *out, const struct command *commands) {
    fputs("_sampler_flags() {\n    case $1 in\n", out);
    for (const struct command *command = commands; command->name; command++) {
        fprintf(out, "    %s) echo", command->name);
        for (const struct flag *flag = NULL; (flag = flags_next(flag, command->flag_groups));)
            fprintf(out, " %s", flag->name);
        fputs(" ;;\n", out);
    }
    fputs("    esac\n}\n\n", out);
}

static void print_values(FILE *out, const struct command *commands) {
    fputs("# Fails for a flag that takes no value.\n_sampler_values() {\n    case $1 in\n", out);
    for (const struct command *command = commands; command->name; command++) {
        for (const struct flag *flag = NULL; (flag = flags_next(flag, command->flag_groups));) {
            if (!flag->value)
                continue;
            fprintf(out, "    '%s %s'", command->name, flag->name);
            if (flag->letter)
                fprintf(out, " | '%s -%c'", command->name, flag->letter);
            fputs(") echo", out);
            struct choice row;
            for (int i = 0; flag->choices && (row = choice_at(flag->choices, i)).name; i++)
                fprintf(out, " %s", row.name);
            fputs(" ;;\n", out);
        }
    }
    fputs("    *) return 1 ;;\n    esac\n}\n\n", out);
}

static void print_takers(FILE *out, const struct command *commands, const char *function,
                         const char *operand) {
    fprintf(out, "%s() { [[ '", function);
    for (const struct command *command = commands; command->name; command++)
        if (strstr(command->operands, operand))
            fprintf(out, " %s", command->name);
    fputs(" ' == *\" $1 \"* ]]; }\n\n", out);
}

void completion_print(FILE *out, const struct command *commands) {
    fputs("# Bash completion for sampler " SAMPLER_VERSION ", from sampler --completion.\n"
          "# shellcheck shell=bash\n\n"
          "_sampler_commands() { echo",
          out);
    for (const struct command *command = commands; command->name; command++)
        fprintf(out, " %s", command->name);
#define AS_WORD(field, sharing, name, ...) " " name "="
    fputs("; }\n\n_sampler_options() { echo" OPTIONS(AS_WORD) "; }\n\n", out);
    print_takers(out, commands, "_sampler_takes_pid", "PID");
    print_takers(out, commands, "_sampler_takes_options", "OPTIONS");
    print_flags(out, commands);
    print_values(out, commands);
    fputs(script, out);
}
