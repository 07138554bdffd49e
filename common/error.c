#include "common/error.h"

#include "common/text.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *err, const char *format, ...) {
    struct error line = {.option = NULL};
    va_list args;
    va_start(args, format);
    vsnprintf(line.text, sizeof line.text, format, args);
    va_end(args);
    text_clean(line.text);
    *err = line;
    return false;
}

bool error_name_option(struct error *err, const char *option) {
    err->option = option;
    return false;
}

bool error_name_path_option(struct error *err, const char *option, int cause) {
    bool is_bad = cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == ELOOP ||
                  cause == ENAMETOOLONG || cause == EACCES || cause == EROFS;
    return error_name_option(err, is_bad ? option : NULL);
}
