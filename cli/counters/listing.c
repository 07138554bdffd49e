#include "cli/counters/listing.h"

#include "cli/profile/name.h"
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_NAME = 60 };

static void put_clean(json_object *row, const char *key, const char *text) {
    char *copy = strdup(text);
    if (copy)
        name_clean(copy);
    json_put_text(row, key, copy ? copy : "");
    free(copy);
}

/* A name space stands for all that is in it. */
static bool matches(const char *glob, const char *name) {
    size_t size = glob ? strlen(glob) : 0;
    return !glob || fnmatch(glob, name, 0) == 0 ||
           (size && strncmp(name, glob, size) == 0 && (name[size] == '.' || glob[size - 1] == '.'));
}

void listing_add(struct listing *listing, struct reading reading) {
    if (!matches(listing->glob, reading.name))
        return;
    if (!listing->rows)
        listing->rows = json_object_new_array();
    json_object *row = json_put_object(listing->rows, NULL);
    put_clean(row, "name", reading.name);
    if (reading.text)
        put_clean(row, "value", reading.text);
    else
        json_put_number(row, "value", reading.value);
    put_clean(row, "unit", reading.unit);
    put_clean(row, "kind", reading.kind);
    if (reading.thread)
        put_clean(row, "thread", reading.thread);
    if (reading.id)
        json_put_number(row, reading.thread ? "threadId" : "pid", reading.id);
}

size_t listing_count(const struct listing *listing) {
    return listing->rows ? json_object_array_length(listing->rows) : 0;
}

static const char *text_of(json_object *row, const char *key) {
    return json_object_get_string(json_object_object_get(row, key));
}

/* A counter's threads come with the most first. */
static int by_name(const void *left, const void *right) {
    json_object *a = *(json_object *const *)left, *b = *(json_object *const *)right;
    int order = strverscmp(text_of(a, "name"), text_of(b, "name"));
    int64_t first = json_object_get_int64(json_object_object_get(a, "value")),
            second = json_object_get_int64(json_object_object_get(b, "value"));
    return order ? order : (first < second) - (first > second);
}

static void print_table(json_object *rows) {
    size_t count = json_object_array_length(rows), width = strlen("name");
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(text_of(json_object_array_get_idx(rows, i), "name"));
        width = size > width && size <= WIDEST_NAME ? size : width;
    }
    printf("%-*s  %-8s  %-6s  %s\n", (int)width, "name", "kind", "unit", "value");
    for (size_t i = 0; i < count; i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        printf("%-*s  %-8s  %-6s  %s", (int)width, text_of(row, "name"), text_of(row, "kind"),
               text_of(row, "unit"), text_of(row, "value"));
        if (text_of(row, "thread"))
            printf("  %s", text_of(row, "thread"));
        if (text_of(row, "threadId"))
            printf(" id=%s", text_of(row, "threadId"));
        if (text_of(row, "pid"))
            printf("  pid=%s", text_of(row, "pid"));
        putchar('\n');
    }
}

bool listing_print(struct listing *listing, bool as_json, bool is_one_of_many, struct error *err) {
    json_object *rows = listing->rows ? listing->rows : json_object_new_array();
    listing->rows = NULL;
    json_object_array_sort(rows, by_name);
    if (as_json && !is_one_of_many)
        return json_print(stdout, rows, err);
    if (as_json)
        puts(json_object_to_json_string_ext(rows, JSON_C_TO_STRING_NOSLASHESCAPE));
    else
        print_table(rows);
    json_object_put(rows);
    return true;
}

void listing_clear(struct listing *listing) {
    json_object_put(listing->rows);
    listing->rows = NULL;
}
