#include "cli/input/frame_text.h"

#include "cli/base/name.h"
#include "cli/jfr/parse/limits.h"
#include "common/ascii.h"
#include <stdlib.h>
#include <string.h>

/* Cuts off a suffix that gives the frame's type. Returns FRAME_TYPE_COUNT if there is none. */
static enum frame_type cut_type(char *name) {
    static const struct {
        const char *suffix;
        enum frame_type type;
    } types[] = {{"_[0]", FRAME_INTERPRETED},
                 {"_[1]", FRAME_C1_COMPILED},
                 {"_[j]", FRAME_COMPILED},
                 {"_[i]", FRAME_INLINED},
                 {"_[k]", FRAME_KERNEL}};
    size_t size = strlen(name), suffix_size = strlen(types[0].suffix);
    for (size_t i = 0; size > suffix_size && i < sizeof types / sizeof *types; i++) {
        if (strcmp(name + size - suffix_size, types[i].suffix) == 0) {
            name[size - suffix_size] = '\0';
            return types[i].type;
        }
    }
    return FRAME_TYPE_COUNT;
}

static bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

/* Whether the first `size` bytes look like a Java class: its simple name has a capital first, or a
 * '$'. Go's net/http.Server does not, as a class has either slashes or dots before its name. */
static bool is_class(const char *name, size_t size) {
    if (!size || strcspn(name, " :()<>*") < size || *name == '/')
        return false;
    if (memchr(name, '$', size))
        return true;
    const char *slash = memrchr(name, '/', size), *dot = memrchr(name, '.', size);
    return !(slash && dot) && is_capital(*(slash ? slash + 1 : dot ? dot + 1 : name));
}

/* Returns the dot before the method's name, or NULL if the name is not that of a Java method. */
static char *find_method(char *name, bool is_java) {
    char *dot = memrchr(name, '.', strcspn(name, "("));
    if (!dot || dot == name || !dot[1] || ascii_is_digit(dot[1]))
        return NULL;
    bool is_library = strcmp(dot, ".so") == 0 || strstr(dot, ".so+") == dot;
    return is_java || (!is_library && is_class(name, (size_t)(dot - name))) ? dot : NULL;
}

static uint32_t cut_line(char *method) {
    char *colon = strrchr(method, ':');
    size_t digits = colon ? strspn(colon + 1, ASCII_DIGITS) : 0;
    if (!digits || digits > 9 || colon[1 + digits])
        return 0;
    *colon = '\0';
    return (uint32_t)strtoul(colon + 1, NULL, 10);
}

struct frame frame_text_parse(struct profile *profile, const char *text, size_t size,
                              enum frame_hint hint) {
    char name[LIMIT_NAME_BYTES + 1];
    snprintf(name, sizeof name, "%.*s", (int)(size < LIMIT_NAME_BYTES ? size : LIMIT_NAME_BYTES),
             text);
    enum frame_type type = cut_type(name);
    bool has_java_type = type != FRAME_TYPE_COUNT && type != FRAME_KERNEL;
    struct frame frame = {.type = type == FRAME_KERNEL ? type : FRAME_NATIVE};
    struct symbol symbol = {.kind = KIND_NATIVE, .name = name};
    size = strlen(name);
    char *dot;
    if (!size || (*name == '[' && name[size - 1] == ']')) {
        symbol = (struct symbol){.kind = KIND_MARKER,
                                 .holder = MARKER_CLASS,
                                 .name = size ? name : UNKNOWN_METHOD_MARKER};
    } else if (hint == HINT_CLASS && (strstr(name, "[]") || is_class(name, size))) {
        name_replace(name, '.', '/');
        symbol = (struct symbol){.kind = KIND_CLASS, .holder = name};
    } else if (hint != HINT_NOT_JAVA && (dot = find_method(name, has_java_type))) {
        *dot = '\0';
        name_replace(name, '.', '/');
        frame.line = cut_line(dot + 1);
        frame.type = has_java_type ? type : FRAME_COMPILED;
        symbol = (struct symbol){.kind = KIND_JAVA, .holder = name, .name = dot + 1};
    }
    symbol.holder = symbol.holder ? symbol.holder : "";
    frame.method = profile_add_method(profile, &symbol);
    frame.matches = profile_match_recorded(profile, &symbol);
    if (!profile->detail.lines && !profile->detail.java_lines)
        frame.line = 0;
    return frame;
}
