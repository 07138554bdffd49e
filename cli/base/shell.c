#include "cli/base/shell.h"

#include "cli/base/name.h"
#include <limits.h>
#include <string.h>

void shell_print_word(FILE *out, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+:,@%";
    char clean[PATH_MAX];
    snprintf(clean, sizeof clean, "%s", word);
    name_clean(clean);
    const char *quote = !*clean || clean[strspn(clean, plain)] ? "'" : "";
    fputs(quote, out);
    for (const char *at = clean; *at; at++)
        fputs(*at == '\'' ? "'\\''" : (char[]){*at, '\0'}, out);
    fputs(quote, out);
}
