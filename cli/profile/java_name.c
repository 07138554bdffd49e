#include "cli/profile/java_name.h"

#include "common/ascii.h"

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

/* In the name of a generated class, a number or random letters follow each of these. */
static const char *const generators[] = {
    "$$Lambda",
    "$Proxy",
    "GeneratedMethodAccessor",
    "GeneratedConstructorAccessor",
    "GeneratedSerializationConstructorAccessor",
    "CGLIB$$",
    "ByGuice$$",
    "$ByteBuddy$",
    "$HibernateProxy$",
    "$MockitoMock$",
};

static void append_stable(struct buffer *out, const char *name) {
    static const char proxies[] = "jdk/proxy";
    size_t size = unhidden_size(name), stem = sizeof proxies - 1;
    for (size_t i = 0; i < sizeof generators / sizeof *generators; i++) {
        const char *mark = strstr(name, generators[i]);
        size_t end = mark ? (size_t)(mark - name) + strlen(generators[i]) : size;
        if (end < size && (name[end - 1] == '$' || name[end] == '$' || ascii_is_digit(name[end])))
            size = end;
    }
    if (size > stem && strncmp(name, proxies, stem) == 0) {
        append_dotted(out, name, stem);
        stem += strspn(name + stem, ASCII_DIGITS);
        name += stem;
        size -= stem;
    }
    append_dotted(out, name, size);
}

void java_name_class(struct buffer *out, const char *name, bool is_stable) {
    if (*name == '[')
        append_type(out, name, "");
    else if (is_stable)
        append_stable(out, name);
    else
        append_dotted(out, name, strlen(name));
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
