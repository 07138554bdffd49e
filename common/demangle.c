#include "common/demangle.h"

#include "common/ascii.h"
#include <demangle.h>
#include <safe-ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* libiberty's parser is recursive, so longer symbols stay mangled. Its own entry points for whole
 * names have the same limit. */
enum { LONGEST_SYMBOL = DEMANGLE_RECURSION_LIMIT / 2 };

/* Rust's generic arguments make long symbols. That parser limits its own recursion. */
enum { LONGEST_RUST_SYMBOL = 16384 };

/* libiberty's Rust demangler asks this table whether a character is a letter or a digit. The file
 * that defines it there may not be linked into every program, so it is defined here. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__extension__ const unsigned short _sch_istable[256] = {
    ['0' ... '9'] = _sch_isdigit, ['A' ... 'Z'] = _sch_isupper, ['a' ... 'z'] = _sch_islower};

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

static bool is_ascii(const char *text, size_t length) {
    while (length > 0 && !(text[length - 1] & 0x80))
        length--;
    return length == 0;
}

static void append_code_point(unsigned long code, struct output *out) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t last = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4];
    for (size_t i = last; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(leads[last] | code);
    append(bytes, last + 1, out);
}

/* Appends what the start of a word in Rust's legacy mangling stands for, and returns the length of
 * that start. The word lies within a string. */
static size_t append_legacy_character(const char *word, size_t length, struct output *out) {
    static const char *const escapes[][2] = {{"..", "::"},  {"$SP$", "@"}, {"$BP$", "*"},
                                             {"$RF$", "&"}, {"$LT$", "<"}, {"$GT$", ">"},
                                             {"$LP$", "("}, {"$RP$", ")"}, {"$C$", ","}};
    for (size_t i = 0; i < sizeof escapes / sizeof *escapes; i++) {
        size_t size = strlen(escapes[i][0]);
        if (size <= length && memcmp(word, escapes[i][0], size) == 0) {
            append(escapes[i][1], strlen(escapes[i][1]), out);
            return size;
        }
    }
    if (length > 3 && memcmp(word, "$u", 2) == 0) {
        size_t end = 2 + strspn(word + 2, ASCII_DIGITS "abcdef");
        unsigned long code = strtoul(word + 2, NULL, 16);
        if (end < length && word[end] == '$' && code >= ' ' && code <= 0x10ffff) {
            append_code_point(code, out);
            return end + 1;
        }
    }
    append(word, 1, out);
    return 1;
}

struct rust_output {
    struct output *out;
    jmp_buf when_full;
};

/* A short symbol can stand for an enormous name, so this leaves the parser once nothing more fits.
 * The parser holds memory only while it prints a word that is not ASCII. */
static void append_rust_part(const char *text, size_t length, void *output) {
    struct rust_output *rust = output;
    /* libiberty decodes only ASCII's escapes. From any other on, it passes the word as it is. */
    if (length > 1 && *text == '$')
        for (size_t at = 0; at < length;)
            at += append_legacy_character(text + at, length - at, rust->out);
    else
        append(text, length, rust->out);
    if (rust->out->is_full && is_ascii(text, length))
        longjmp(rust->when_full, 1);
}

/* Appends the name of the Rust function, without its hashes. On failure, a part of it may have been
 * appended. */
static bool append_rust(const char *symbol, size_t length, struct output *out) {
    char mangled[LONGEST_RUST_SYMBOL + 1];
    if ((strncmp(symbol, "_R", 2) != 0 && strncmp(symbol, "_ZN", 3) != 0) ||
        length > LONGEST_RUST_SYMBOL)
        return false;
    *(char *)mempcpy(mangled, symbol, length) = '\0';
    struct rust_output rust = {.out = out};
    if (setjmp(rust.when_full))
        return true;
    return rust_demangle_callback(mangled, DMGL_NO_OPTS, append_rust_part, &rust);
}

bool demangle(const char *symbol, char *out, size_t size) {
    if (size == 0)
        return false;
    const struct output empty = {.text = out, .size = size};
    struct output output = empty;
    size_t length = strcspn(symbol, "@"), bare_length = length_without_suffixes(symbol, length);
    /* Rust goes first, as its legacy symbols are valid C++ too. */
    bool is_rust = append_rust(symbol, bare_length, &output);
    output = is_rust ? output : empty;
    bool is_cpp = !is_rust && append_cpp(symbol, strcspn(symbol, ".@"), &output);
    if (!is_rust && !is_cpp) {
        output = empty;
        append(symbol, bare_length, &output);
    }
    append(symbol + length, strlen(symbol + length), &output); /* Such as "@plt". */
    return is_cpp;
}
