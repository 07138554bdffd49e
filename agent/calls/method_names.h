/* A matched method, as the tables of counted and of timed methods hold it. Any thread. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The methods of one class. All zeros is none. */
struct method_list {
    uint32_t first; /* A number plus one. */
};

struct counted_method {
    const char *holder, *name, *descriptor; /* UTF-8, as in java/util/HashMap. */
    uint16_t access;
    /* Why the method is not counted, as a string that is never freed; or NULL. */
    const char *skipped;
    bool is_hot;        /* Whether it has become hot for any reader. */
    uint64_t totals[2]; /* Entries and back-edges. */
};

/* Stands for the methods that a full table has left out. */
extern const struct counted_method methods_overflow_row;

bool methods_match(const char *globs, const struct counted_method *method);

/* Identifies the method among those of all classes. */
uint64_t methods_key(const struct method_list *list, const struct counted_method *method);

/* Copies the names and the access flags. The caller frees copy->holder, which has
 * methods_size_of_names bytes. Returns false when out of memory. */
bool methods_copy_names(struct counted_method *copy, const struct counted_method *method);
size_t methods_size_of_names(const struct counted_method *method);
