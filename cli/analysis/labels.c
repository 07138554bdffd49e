#include "cli/analysis/labels.h"

#include "cli/base/name.h"
#include "common/ascii.h"
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

struct label label_format(const char *format, ...) {
    struct label label;
    va_list args;
    va_start(args, format);
    int size = vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    if (size >= (int)sizeof label.text)
        name_clean(label.text); /* The cut may have split a UTF-8 character. */
    return label;
}

struct label label_of_method(const struct profile *profile, uint32_t method) {
    const char *name = profile_method_name(profile, method), *start = strchrnul(name, '(');
    enum frame_kind kind = profile_methods(profile, NULL)[method].kind;
    if (kind != KIND_JAVA && kind != KIND_CLASS)
        return label_format("%s", name);
    /* The dot before the address in a hidden class's name separates no package. */
    for (int parts = kind == KIND_JAVA ? 2 : 1; start > name; start--)
        if (start[-1] == '.' && !ascii_is_digit(*start) && --parts == 0)
            break;
    return label_format("%s", start);
}

struct label label_of_line(const struct profile *profile, uint32_t method, uint32_t line) {
    struct label name = label_of_method(profile, method);
    return line ? label_format("%s:%" PRIu32, name.text, line) : name;
}

struct label label_of_site(const struct analysis *analysis, uint32_t number) {
    struct site site = analysis_sites(analysis, NULL)[number];
    const char *action = analysis_text(analysis, site.action);
    if (site.method == NO_METHOD)
        return label_format("%s", action);
    return label_format("%s%s%s", label_of_line(analysis->profile, site.method, site.line).text,
                        *action ? SITE_ARROW : "", action);
}
