#include "cli/formats/text/counter_list.h"

#include "cli/base/name.h"
#include "cli/profile/timeline_events.h"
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

/* A name space such as sun.gc matches every counter in it. */
static bool matches(const char *glob, const char *name) {
    size_t size = glob ? strlen(glob) : 0;
    return !glob || fnmatch(glob, name, 0) == 0 ||
           (size && strncmp(name, glob, size) == 0 && (name[size] == '.' || glob[size - 1] == '.'));
}

void counter_list_add(struct counter_list *list, struct counter_value counter) {
    if (!matches(list->glob, counter.name))
        return;
    if (!list->rows)
        list->rows = json_object_new_array();
    json_object *row = json_put_object(list->rows, NULL);
    put_clean(row, "name", counter.name);
    if (counter.text)
        put_clean(row, "value", counter.text);
    else
        json_put_number(row, "value", counter.value);
    put_clean(row, "unit", counter.unit);
    put_clean(row, "kind", counter.kind);
    if (counter.thread)
        put_clean(row, "thread", counter.thread);
    if (counter.id)
        json_put_number(row, counter.thread ? "threadId" : "pid", counter.id);
}

size_t counter_list_count(const struct counter_list *list) {
    return list->rows ? json_object_array_length(list->rows) : 0;
}

static const char *text_of(json_object *row, const char *key) {
    return json_object_get_string(json_object_object_get(row, key));
}

/* Sorts by name, and the threads of one counter by value, largest first. */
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

bool counter_list_print(struct counter_list *list, bool as_json, bool is_one_of_many,
                        struct error *err) {
    json_object *rows = list->rows ? list->rows : json_object_new_array();
    list->rows = NULL;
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

void counter_list_clear(struct counter_list *list) {
    json_object_put(list->rows);
    list->rows = NULL;
}

void counter_list_add_profile(struct counter_list *list, const struct profile *profile) {
    size_t count, jvm_count;
    const struct series *all = keyed_rows(&profile->series, &count);
    const struct jvm *jvms = profile_jvms(profile, &jvm_count);
    for (size_t i = 0; i < count; i++)
        counter_list_add(
            list, (struct counter_value){
                      profile_name(profile, all[i].name), profile_name(profile, all[i].kind),
                      profile_name(profile, all[i].unit),
                      all[i].text ? profile_name(profile, all[i].text - 1) : NULL, all[i].value,
                      NULL, jvm_count > 1 ? (int64_t)jvms[all[i].jvm].pid : 0});
}
