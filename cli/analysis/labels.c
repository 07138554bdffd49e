#include "cli/analysis/labels.h"

#include "cli/base/name.h"
#include "cli/profile/java_name.h"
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
    const char *name = profile_method_name(profile, method);
    enum frame_kind kind = profile_methods(profile, NULL)[method].kind;
    if (kind != KIND_JAVA && kind != KIND_CLASS)
        return label_format("%s", name);
    return label_format(
        "%s", java_name_last_parts(name, strchrnul(name, '('), kind == KIND_JAVA ? 2 : 1));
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
