#include "common/demangle.h"

#include "common/ascii.h"
#include <demangle.h>
#include <stdlib.h>
#include <string.h>

/* libiberty's parser is recursive, so longer symbols stay mangled. Its own entry points for whole
 * names have the same limit. */
enum { LONGEST_SYMBOL = DEMANGLE_RECURSION_LIMIT / 2 };

struct output {
    char *text;
    size_t size, used;
    bool is_full;
};

/* Appends what fits, without splitting a UTF-8 character. A demangle_callbackref. */
static void append(const char *text, size_t length, void *output) {
    struct output *out = output;
    if (out->is_full)
        return;
    size_t room = out->size - out->used - 1, count = length < room ? length : room;
    memcpy(out->text + out->used, text, count);
    out->used += count;
    out->is_full = count < length;
    if (out->is_full)
        for (char next = text[count]; out->used > 0 && (next & 0xc0) == 0x80;)
            next = out->text[--out->used];
    out->text[out->used] = '\0';
}

/* Without DMGL_PARAMS, libiberty leaves out the parameters of the outermost function only. This
 * removes ABI tags, and the parameters of a thunk's target and of the function around a lambda. */
static struct demangle_component *bare_name(struct demangle_component *node) {
    struct demangle_component **left = &node->u.s_binary.left, **right = &node->u.s_binary.right;
    switch (node->type) {
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_RESTRICT_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        return bare_name(*left);
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        *left = bare_name(*left);
        *right = bare_name(*right);
        return node;
    case DEMANGLE_COMPONENT_TEMPLATE:
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
    case DEMANGLE_COMPONENT_COVARIANT_THUNK:
    case DEMANGLE_COMPONENT_TRANSACTION_CLONE:
    case DEMANGLE_COMPONENT_NONTRANSACTION_CLONE:
    case DEMANGLE_COMPONENT_TLS_INIT:
    case DEMANGLE_COMPONENT_TLS_WRAPPER:
        *left = bare_name(*left);
        return node;
    default:
        return node;
    }
}

/* Appends the name of the C++ function. On failure, a part of it may have been appended. */
static bool append_cpp(const char *symbol, size_t length, struct output *out) {
    char mangled[LONGEST_SYMBOL + 1];
    if (strncmp(symbol, "_Z", 2) != 0 || length > LONGEST_SYMBOL)
        return false;
    *(char *)mempcpy(mangled, symbol, length) = '\0';
    void *memory = NULL;
    struct demangle_component *tree = cplus_demangle_v3_components(mangled, DMGL_NO_OPTS, &memory);
    /* The compilers mangle a dependent name in two ways, and only this entry point tries both. */
    if (!tree)
        return cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, append, out);
    bool done = cplus_demangle_print_callback(DMGL_NO_OPTS, bare_name(tree), append, out);
    free(memory);
    return done;
}

static bool is_word(char c) {
    return c == '_' || ascii_is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
}

/* Go and other languages put dots in names, so only the C compilers' known suffixes are removed. */
static size_t length_without_suffixes(const char *symbol, size_t length) {
    static const char *const suffixes[] = {"cold",     "isra",       "part", "constprop", "clone",
                                           "lto_priv", "localalias", "llvm", "__uniq",    NULL};
    for (size_t i = 1; i < length; i++) {
        for (const char *const *suffix = suffixes; symbol[i] == '.' && *suffix; suffix++) {
            size_t size = strlen(*suffix);
            if (strncmp(symbol + i + 1, *suffix, size) == 0 && !is_word(symbol[i + 1 + size]))
                return i;
        }
    }
    return length;
}

bool demangle(const char *symbol, char *out, size_t size) {
    if (size == 0)
        return false;
    struct output output = {.text = out, .size = size};
    size_t length = strcspn(symbol, "@");
    bool is_cpp = append_cpp(symbol, strcspn(symbol, ".@"), &output);
    if (!is_cpp) {
        output = (struct output){.text = out, .size = size};
        append(symbol, length_without_suffixes(symbol, length), &output);
    }
    append(symbol + length, strlen(symbol + length), &output); /* Such as "@plt". */
    return is_cpp;
}
