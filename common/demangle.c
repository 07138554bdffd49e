#include "common/demangle.h"

#include <stdlib.h>
#include <string.h>

/* From the C++ ABI, whose header is not for C. */
extern char *__cxa_demangle(const char *symbol, char *out, size_t *size, int *status);

static bool is_word(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static const char *after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* The end of the operator's name that starts at `at`, or NULL if none does. Its brackets are not
 * brackets. Of `operator new` or `operator int`, only the first word counts. */
static const char *after_operator(const char *text, const char *at) {
    static const char *const signs[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "<<",
                                        ">>", "<=", ">=",  "->",  "<",   ">",   NULL};
    const char *rest = at == text || !is_word(at[-1]) ? after(at, "operator") : NULL;
    if (!rest || is_word(*rest))
        return NULL;
    for (const char *const *sign = signs; *sign; sign++)
        if (after(rest, *sign))
            return after(rest, *sign);
    return rest;
}

/* The end of the group that opens at `at`. Within other brackets, < and > may be comparisons. */
static const char *after_group(const char *text, const char *at) {
    int angles = 0, others = 0;
    do {
        const char *rest = after_operator(text, at);
        if (rest) {
            at = rest;
            continue;
        }
        others +=
            (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
        if (others == 0 && *at == '<')
            angles++;
        if (others == 0 && *at == '>' && at[-1] != '-')
            angles--;
        at++;
    } while (*at && (angles > 0 || others > 0));
    return at;
}

static const char *after_qualifiers(const char *at) {
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &", NULL};
    for (const char *const *qualifier = qualifiers; *qualifier; qualifier++)
        if (after(at, *qualifier))
            at = after(at, *qualifier);
    return at;
}

/* Copies the name out of a demangled declaration; `out` has room for all of that. */
static void extract_name(const char *text, char *out) {
    char *to = out;
    bool in_operator = false; /* Its name may hold spaces. */
    for (const char *at = text, *next; *at; at = next) {
        bool keep = true;
        if ((next = after_operator(text, at))) {
            in_operator = true;
        } else if (*at == '(' && (at[1] == '*' || at[1] == '&') && !in_operator) {
            /* A returned pointer to a function or array wraps the name: void (*name(int))(). */
            next = at + 1 + strspn(at + 1, "*&");
            to = out;
            keep = false;
        } else if (*at == '(' && !after(at, "(anonymous namespace)")) {
            /* Parameters, unless they belong to a return type or to an enclosing function. */
            next = after_qualifiers(after_group(text, at));
            bool is_decltype = at - text >= 9 && after(at - 9, "decltype ");
            if (!is_decltype && !after(next, "::"))
                break;
            in_operator = keep = false;
        } else if (strchr("(<[{", *at)) {
            next = after_group(text, at);
            keep = !after(at, "[abi:");
        } else {
            next = at + 1;
            if (*at == ' ' && !in_operator) { /* What came before was the return type. */
                to = out;
                keep = false;
            }
        }
        if (keep)
            to = mempcpy(to, at, (size_t)(next - at));
    }
    *to = '\0';
}

/* Appends what fits, without splitting a character. */
static void append(char *out, size_t size, const char *text, size_t length) {
    size_t used = strlen(out);
    if (length >= size - used)
        for (length = size - used - 1; length > 0 && (text[length] & 0xc0) == 0x80;)
            length--;
    memcpy(out + used, text, length);
    out[used + length] = '\0';
}

static bool append_cpp(char *out, size_t size, const char *symbol, size_t length) {
    int status;
    char *bare = strndup(symbol, length);
    char *text = bare ? __cxa_demangle(bare, NULL, NULL, &status) : NULL;
    char *name = text ? malloc(strlen(text) + 1) : NULL;
    bool done = name != NULL;
    if (done) {
        /* What the compiler made for a function is described first: "virtual thunk to f()". */
        const char *start = text;
        if (symbol[2] == 'T' || symbol[2] == 'G') {
            const char *to = strstr(text, " to "), *of = strstr(text, " for ");
            start = to ? to + 4 : of ? of + 5 : text;
        }
        extract_name(start, name);
        append(out, size, text, (size_t)(start - text));
        append(out, size, name, strlen(name));
    }
    free(name);
    free(text);
    free(bare);
    return done;
}

/* Other languages put dots in names, so only known suffixes go. */
static size_t length_without_suffixes(const char *symbol, size_t length) {
    static const char *const suffixes[] = {"cold",     "isra",       "part", "constprop", "clone",
                                           "lto_priv", "localalias", "llvm", "__uniq",    NULL};
    for (size_t i = 1; i < length; i++) {
        for (const char *const *suffix = suffixes; symbol[i] == '.' && *suffix; suffix++) {
            const char *rest = after(symbol + i + 1, *suffix);
            if (rest && !is_word(*rest))
                return i;
        }
    }
    return length;
}

bool demangle(const char *symbol, char *out, size_t size) {
    if (size == 0)
        return false;
    out[0] = '\0';
    size_t length = strcspn(symbol, "@");
    bool is_cpp = after(symbol, "_Z") && append_cpp(out, size, symbol, strcspn(symbol, ".@"));
    if (!is_cpp)
        append(out, size, symbol, length_without_suffixes(symbol, length));
    append(out, size, symbol + length, strlen(symbol + length)); /* @plt */
    return is_cpp;
}
