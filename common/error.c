#include "common/error.h"

#include "common/text.h"
#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *err, const char *format, ...) {
    struct error line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.text, sizeof line.text, format, args);
    va_end(args);
    text_clean(line.text);
    *err = line;
    return false;
}
