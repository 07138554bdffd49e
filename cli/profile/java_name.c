#include "cli/profile/java_name.h"

#include "common/ascii.h"
#include "common/lock_class.h"

static void append_dotted(struct buffer *out, const char *name, size_t size) {
    uint8_t *to = buffer_reserve(out, size);
    for (size_t i = 0; to && i < size; i++)
        out->data[out->size++] = name[i] == '/' ? '.' : (uint8_t)name[i];
}

/* Appends one type of a descriptor, and returns the rest of the descriptor. Leaves out the package
 * `prefix` from a class that is directly in it. */
static const char *append_type(struct buffer *out, const char *type, const char *prefix) {
    static const char letters[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float",
                                             "int",  "long", "short",  "boolean"};
    size_t dimensions = strspn(type, "[");
    type += dimensions;
    const char *letter = *type ? strchr(letters, *type) : NULL;
    if (letter) {
        buffer_append_text(out, primitives[letter - letters]);
        type++;
    } else {
        type += *type == 'L';
        size_t size = strcspn(type, ";"), skipped = strlen(prefix);
        if (strncmp(type, prefix, skipped) != 0 || memchr(type + skipped, '/', size - skipped))
            skipped = 0;
        append_dotted(out, type + skipped, size - skipped);
        type += size + (type[size] == ';');
    }
    while (dimensions-- > 0)
        buffer_append_text(out, "[]");
    return type;
}

/* The length of the name without the suffix that a JVM adds to a hidden class: /0x7f00, +0x7f00.123
 * or /123. No part of a name in source code starts with a digit. */
static size_t unhidden_size(const char *name) {
    size_t size = 0;
    while (name[size] && !(strchr("./+", name[size]) && ascii_is_digit(name[size + 1])))
        size++;
    return size;
}

/* In the name of a generated class, a number follows each of these. Random letters can follow those
 * that end in '$' or '_'. */
static const char *const generators[] = {
    "$$Lambda",
    "GeneratedMethodAccessor",
    "GeneratedConstructorAccessor",
    "GeneratedSerializationConstructorAccessor",
    "CGLIB$$",
    "ByGuice$$",
    "$ByteBuddy$",
    "$HibernateProxy$",
    "$MockitoMock$",
    "$auxiliary$",
    "_$$_",
};

/* If a generator's mark starts at `at`, returns its length and sets *varying to that of the part
 * after it that differs from run to run. Otherwise returns 0. */
static size_t match_generator(const char *at, size_t *varying) {
    for (size_t i = 0; i < sizeof generators / sizeof *generators; i++) {
        size_t size = *at == *generators[i] ? strlen(generators[i]) : 0;
        if (!size || strncmp(at, generators[i], size) != 0)
            continue;
        const char *rest = at + size;
        size_t dollar = *rest == '$';
        *varying = strchr("$_", rest[-1]) ? strcspn(rest, "$")
                                          : dollar + strspn(rest + dollar, ASCII_DIGITS);
        return size;
    }
    return 0;
}

/* java.lang.reflect.Proxy numbers its classes, and the packages that it makes for them:
 * jdk/proxy2/$Proxy17. */
static bool append_proxy(struct buffer *out, const char *name, size_t size) {
    static const char stem[] = "$Proxy", package[] = "jdk/proxy";
    const char *slash = memrchr(name, '/', size), *dot = memrchr(name, '.', size);
    const char *simple = slash ? slash + 1 : dot ? dot + 1 : name;
    if (strncmp(simple, stem, strlen(stem)) != 0 ||
        simple + strlen(stem) + strspn(simple + strlen(stem), ASCII_DIGITS) != name + size)
        return false;
    size_t start = out->size, kept = (size_t)(simple - name) - (simple > name);
    size_t unnumbered = kept, tail = strlen(package);
    while (unnumbered > 0 && ascii_is_digit(name[unnumbered - 1]))
        unnumbered--;
    bool is_numbered =
        unnumbered >= tail && (strncmp(name + unnumbered - tail, package, tail) == 0 ||
                               strncmp(name + unnumbered - tail, "jdk.proxy", tail) == 0);
    append_dotted(out, name, is_numbered ? unnumbered : kept);
    buffer_append_text(out, out->size > start ? "." : "");
    buffer_append_text(out, stem);
    return true;
}

static void append_stable(struct buffer *out, const char *name) {
    size_t size = unhidden_size(name);
    if (append_proxy(out, name, size))
        return;
    for (size_t at = 0; at < size;) {
        size_t varying = 0, mark = match_generator(name + at, &varying);
        append_dotted(out, name + at, mark ? mark : 1);
        at += mark ? mark + varying : 1;
    }
}

bool java_name_is_generated(const char *name) {
    size_t varying;
    for (const char *at = name; *at; at++)
        if (match_generator(at, &varying))
            return true;
    return strstr(name, "$Proxy") || strstr(name, "LambdaForm$") || strstr(name, ".access$");
}

void java_name_class(struct buffer *out, const char *name, bool is_stable) {
    if (*name == '[')
        append_type(out, name, "");
    else if (is_stable)
        append_stable(out, name);
    else
        append_dotted(out, name, strlen(name));
}

const char *java_name_last_parts(const char *name, const char *end, int parts) {
    for (; end > name; end--) {
        if (end[-1] != '.' || ascii_is_digit(*end))
            continue;
        size_t size = strcspn(end, " ") + 1;
        bool is_suffix =
            size == strlen(LOCK_CLASS_SUFFIX) && strncmp(end - 1, LOCK_CLASS_SUFFIX, size) == 0;
        if (!is_suffix && --parts == 0)
            break;
    }
    return end;
}

void java_name_method(struct buffer *out, const char *name, bool is_stable) {
    size_t size = strlen(name);
    if (is_stable && strncmp(name, "lambda$", strlen("lambda$")) == 0) {
        const char *counter = strrchr(name, '$') + 1;
        if (*counter && !counter[strspn(counter, ASCII_DIGITS)])
            size = (size_t)(counter - 1 - name);
    }
    buffer_append(out, name, size);
}

void java_name_parameters(struct buffer *out, const char *descriptor) {
    if (*descriptor++ != '(')
        return;
    buffer_append_text(out, "(");
    for (const char *first = descriptor; *descriptor && *descriptor != ')';) {
        if (descriptor > first)
            buffer_append_text(out, ", ");
        descriptor = append_type(out, descriptor, "java/lang/");
    }
    buffer_append_text(out, ")");
}
