#include "cli/args/operands.h"

#include "cli/attach/jvms.h"
#include "cli/input/file_list.h"
#include "common/ascii.h"
#include "common/units.h"
#include <string.h>

static bool check_count(const struct command *command, const struct args *args, struct error *err) {
    size_t count = args->operand_count;
    if (command->takes == TAKES_COMMAND && !*args->command)
        error_set(err, "run: needs -- and then a command");
    else if (command->takes != TAKES_COMMAND && command->takes != TAKES_PID_OR_NOTHING &&
             count == 0)
        error_set(err, "%s: needs %s", command->name,
                  strchr(command->operands, '|')  ? "a JVM or a recording"
                  : command->takes == TAKES_FILES ? "a recording"
                                                  : "a JVM, as sampler ps lists them");
    else if ((command->takes == TAKES_PID || command->takes == TAKES_PID_OR_NOTHING) && count > 1)
        error_set(err, "%s: is one word too many", args->operands[1]);
    else
        return true;
    return error_set(err, "%s; use sampler %s %s", err->text, command->name, command->operands);
}

/* Refuses a time that stands alone, as in `record shop 30s`. */
static bool check_times(const struct command *command, const struct args *args, struct error *err) {
    if (command->takes == TAKES_FILES || command->takes == TAKES_PID_OR_NOTHING ||
        (command->takes == TAKES_COMMAND && !*args->command))
        return true;
    for (size_t i = command->takes != TAKES_COMMAND; i < args->operand_count; i++) {
        const char *word = args->operands[i], *before = i ? args->operands[i - 1] : "";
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

bool operands_check(const struct command *command, const struct args *args, struct error *err) {
    return check_times(command, args, err) && check_count(command, args, err);
}

bool operands_name_recording(const char *word, bool *is_file, struct error *err) {
    bool is_path = strcmp(word, "-") == 0 || strchr(word, '/') || strcasestr(word, ".jfr");
    *is_file = is_path || (word[strspn(word, ASCII_DIGITS)] && file_list_finds_recording(word));
    return is_path || !*is_file || !jvms_have_name(word) ||
           error_set(err, "%.100s: names both a recording and a JVM; use ./%.100s, or the pid",
                     word, word);
}
