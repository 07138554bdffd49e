#include "agent/calls/method_names.h"

#include "agent/calls/pattern.h"
#include "common/hash.h"
#include <stdlib.h>
#include <string.h>

const struct counted_method methods_overflow_row = {
    "*", "*", "()V", .skipped = "there was no room for further methods; raise the memory option"};

/* The rows that stand for all classes, or for all of a class's methods, have "*" as those names. */
bool methods_match(const char *globs, const struct counted_method *method) {
    if (strcmp(method->holder, "*") == 0)
        return *globs != '\0';
    return strcmp(method->name, "*") == 0 ? pattern_may_match(globs, method->holder)
                                          : pattern_match(globs, method->holder, method->name) != 0;
}

size_t methods_size_of_names(const struct counted_method *method) {
    return strlen(method->holder) + strlen(method->name) + strlen(method->descriptor) + 3;
}

bool methods_copy_names(struct counted_method *copy, const struct counted_method *method) {
    char *text = malloc(methods_size_of_names(method));
    if (!text)
        return false;
    char *name = stpcpy(text, method->holder) + 1, *descriptor = stpcpy(name, method->name) + 1;
    stpcpy(descriptor, method->descriptor);
    *copy = (struct counted_method){text, name, descriptor, .access = method->access};
    return true;
}

uint64_t methods_key(const struct method_list *list, const struct counted_method *method) {
    return hash_bytes(hash_bytes((uintptr_t)list, method->name, strlen(method->name)),
                      method->descriptor, strlen(method->descriptor));
}
