#include "cli/args/manual.h"

#include "common/option_table.h"

/* Escapes text, so that troff sees no request in it, and prints each hyphen as an ASCII hyphen. */
static void put_text(FILE *out, const char *text) {
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && (*at == '.' || *at == '\''))
            fputs("\\&", out);
        if (*at == '-' || *at == '\\')
            fputs(*at == '-' ? "\\-" : "\\e", out);
        else
            fputc(*at, out);
    }
}

static void put_line(FILE *out, const char *text, const char *end) {
    put_text(out, text);
    fprintf(out, "%s\n", end);
}

static void put_term(FILE *out, const char *name, const char *value) {
    fputs(".TP\n\\fB", out);
    put_text(out, name);
    fputs(value ? "\\fR \\fI" : "", out);
    put_line(out, value ? value : "", "\\fR");
}

static void put_commands(FILE *out, const struct command *commands) {
    fputs(".SH COMMANDS\n", out);
    for (const struct command *command = commands; command->name; command++) {
        put_term(out, command->name, command->operands);
        put_line(out, command->help, ".");
        put_line(out, command->details, "\n.br");
        fputs("Flags:", out);
        for (const struct flag *flag = NULL; (flag = flags_next(flag, command->flag_groups));) {
            fputc(' ', out);
            put_text(out, flag->name);
        }
        fputc('\n', out);
    }
}

static void put_flag(FILE *out, const struct command *commands, const struct flag *flag) {
    char names[64];
    snprintf(names, sizeof names, "%s%s",
             flag->letter ? (char[]){'-', flag->letter, ',', ' ', 0} : "", flag->name);
    put_term(out, names, flag->value);
    const char *joint = "(";
    for (const struct command *command = commands; command->name; command++) {
        if (flag->groups == FLAGS_EVERY_GROUP || !(flag->groups & command->flag_groups))
            continue;
        fprintf(out, "%s%s", joint, command->name);
        joint = ", ";
    }
    fputs(*joint == '(' ? "" : ")\n", out);
    put_line(out, flag->help, flag->choices ? "\n.RS" : ".");
    struct choice row;
    for (int i = 0; flag->choices && (row = choice_at(flag->choices, i)).name; i++) {
        put_term(out, row.name, NULL);
        put_line(out, row.help, "");
    }
    fputs(flag->choices ? ".RE\n" : "", out);
}

static void put_options(FILE *out) {
#define AS_ROW(field, sharing, name, kind, preset, zero, least, most, values, meaning) \
    {name, meaning ".\nValues: " values ".\nDefault: " preset},
    static const struct choice rows[] = {OPTIONS(AS_ROW)};
    fputs(".SH AGENT OPTIONS\n", out);
    put_line(
        out,
        "They are joined by commas, as OPTIONS or in -agentpath:/path/to/libsampler.so=OPTIONS",
        ".");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        put_term(out, rows[i].name, NULL);
        put_line(out, rows[i].help, "");
    }
}

void manual_print(FILE *out, const struct command *commands) {
    fputs(".TH SAMPLER 1 \"\" \"sampler " SAMPLER_VERSION "\"\n"
          ".nh\n"
          ".ad l\n"
          ".SH NAME\n"
          "sampler \\- " COMMAND_SUMMARY "\n"
          ".SH SYNOPSIS\n"
          ".nf\n",
          out);
    put_text(out, COMMAND_USAGE(""));
    fputs(".fi\n.SH EXAMPLES\n.nf\n", out);
    put_text(out, COMMAND_EXAMPLES);
    fputs(".fi\n", out);
    put_commands(out, commands);
    fputs(".SH FLAGS\n", out);
    for (const struct flag *flag = NULL; (flag = flags_next(flag, ~0U));)
        put_flag(out, commands, flag);
    put_options(out);
    fputs(".SH EXIT STATUS\n", out);
    put_line(out, COMMAND_STATUSES, "");
    fputs(".SH SEE ALSO\nThe rest of the manual is in share/doc/sampler, beside the tool's bin "
          "folder.\n",
          out);
}
