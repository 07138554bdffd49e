#include "agent/calls/method_table.h"

#include "agent/calls/pattern.h"
#include "common/hash.h"
#include <stdlib.h>
#include <string.h>

enum { OVERHEAD = 80 /* The bytes that the map and malloc take for each entry. */ };

/* An unloaded method's number may be in the sample queue, which two flushes are sure to empty. */
enum { FLUSHES_AFTER_UNLOADING = 2 };

const char methods_native_reason[] = "it is native",
           methods_intrinsic_reason[] = "the JVM may replace it by an intrinsic",
           methods_finalizer_reason[] = "the JVM would then finalize its objects";

const struct counted_method methods_overflow_row = {
    "*", "*", "()V", .skipped = "there was no room for further methods; raise the memory option"};

/* The rows that stand for all classes, or for all of a class's methods, have "*" as those names. */
bool methods_match(const char *globs, const struct counted_method *method) {
    if (strcmp(method->holder, "*") == 0)
        return *globs != '\0';
    return strcmp(method->name, "*") == 0 ? pattern_may_match(globs, method->holder)
                                          : pattern_match(globs, method->holder, method->name) != 0;
}

static size_t size_of_names(const struct counted_method *method) {
    return strlen(method->holder) + strlen(method->name) + strlen(method->descriptor) + 3;
}

/* Copies the names and the access flags. The caller frees copy->holder. */
static bool copy_names(struct counted_method *copy, const struct counted_method *method) {
    char *text = malloc(size_of_names(method));
    if (!text)
        return false;
    char *name = stpcpy(text, method->holder) + 1, *descriptor = stpcpy(name, method->name) + 1;
    stpcpy(descriptor, method->descriptor);
    *copy = (struct counted_method){text, name, descriptor, .access = method->access};
    return true;
}

/* Identifies the method among those of all classes. */
static uint64_t key_of(const struct method_list *list, const struct counted_method *method) {
    return hash_bytes(hash_bytes((uintptr_t)list, method->name, strlen(method->name)),
                      method->descriptor, strlen(method->descriptor));
}

/* Below, a `link` is a method's number plus one, so that 0 can stand for none. */

static struct table_entry *entry_at(const struct method_table *table, uint32_t number) {
    return method_table_entry(table, number);
}

static struct table_view *view_of(const struct method_table *table,
                                  const struct table_reader *reader, uint32_t number) {
    return method_table_view(table, reader, number);
}

/* Fills the buffer with zeros up to `size`, if it is shorter. */
static bool extend(struct buffer *buffer, size_t size) {
    size_t added = size > buffer->size ? size - buffer->size : 0;
    uint8_t *room = added ? buffer_reserve(buffer, added) : NULL;
    buffer->failed = false;
    if (room) {
        memset(room, 0, added);
        buffer->size += added;
    }
    return room || !added;
}

static bool add_free_entry(struct method_table *table) {
    uint32_t count = table->count + 1;
    for (struct table_reader *reader = table->readers; reader; reader = reader->next)
        if (!extend(&reader->views, count * table->view_size))
            return false;
    if (!table->extend(count) || !extend(&table->entries, count * table->entry_size))
        return false;
    table->free = table->count = count;
    return true;
}

/* Adds an IDLE entry. Returns its link, or 0 if there is no room. */
static uint32_t add(struct method_table *table, struct method_list *list, uint64_t key,
                    const struct counted_method *method) {
    struct counted_method copy;
    size_t bytes = size_of_names(method) + OVERHEAD;
    if ((table->has_room && !table->has_room(bytes)) || (!table->free && !add_free_entry(table)) ||
        !copy_names(&copy, method))
        return 0;
    uint32_t link = table->free;
    if (!map_put(&table->numbers, key, link)) {
        free((char *)copy.holder);
        return 0;
    }
    struct table_entry *entry = entry_at(table, link - 1);
    table->free = entry->next;
    *entry = (struct table_entry){copy, key, .next = list->first, .state = ENTRY_IDLE};
    table->used++;
    table->name_bytes += bytes;
    table->note_resize();
    for (struct table_reader *reader = table->readers; reader; reader = reader->next)
        view_of(table, reader, link - 1)->matches = methods_match(reader->globs, method);
    return list->first = link;
}

void method_table_release(struct method_table *table, uint32_t number) {
    struct table_entry *entry = entry_at(table, number);
    table->used--;
    table->name_bytes -= size_of_names(&entry->method) + OVERHEAD;
    table->note_resize();
    free((char *)entry->method.holder);
    memset(entry, 0, table->entry_size);
    entry->next = table->free;
    table->free = number + 1;
    for (struct table_reader *reader = table->readers; reader; reader = reader->next)
        memset(view_of(table, reader, number), 0, table->view_size);
}

void method_table_set_state(struct method_table *table, uint32_t number, enum entry_state state,
                            const char *skipped) {
    struct table_entry *entry = entry_at(table, number);
    bool is_new =
        state == ENTRY_CHOSEN && (entry->state != ENTRY_CHOSEN || skipped != entry->method.skipped);
    for (struct table_reader *reader = table->readers; reader; reader = reader->next)
        view_of(table, reader, number)->is_new |= is_new && view_of(table, reader, number)->matches;
    entry->state = state;
    entry->method.skipped = skipped;
}

int32_t method_table_select(struct method_table *table, struct method_list *list,
                            const struct counted_method *method) {
    uint64_t key = key_of(list, method);
    pthread_mutex_lock(&table->lock);
    uint32_t link = (uint32_t)map_get(&table->numbers, key);
    if (link || (link = add(table, list, key, method))) {
        table->change_state(link - 1, ENTRY_CHOSEN, method->skipped);
        entry_at(table, link - 1)->is_reconfirmed = true;
    }
    table->is_full |= !link;
    pthread_mutex_unlock(&table->lock);
    return (int32_t)link - 1;
}

void method_table_skip(struct method_table *table, int32_t number, const char *why) {
    pthread_mutex_lock(&table->lock);
    table->change_state((uint32_t)number, ENTRY_CHOSEN, why);
    pthread_mutex_unlock(&table->lock);
}

void method_table_deselect_rest(struct method_table *table, struct method_list *list,
                                const char *why) {
    pthread_mutex_lock(&table->lock);
    for (uint32_t link = list->first; link; link = entry_at(table, link - 1)->next) {
        struct table_entry *entry = entry_at(table, link - 1);
        if (entry->state == ENTRY_CHOSEN && why)
            table->change_state(link - 1, ENTRY_CHOSEN, why);
        else if (entry->state == ENTRY_CHOSEN && !entry->is_reconfirmed)
            table->change_state(link - 1, ENTRY_IDLE, entry->method.skipped);
        entry->is_reconfirmed = false;
    }
    pthread_mutex_unlock(&table->lock);
}

void method_table_unload(struct method_table *table, struct method_list *list) {
    pthread_mutex_lock(&table->lock);
    for (uint32_t link = list->first; link; link = entry_at(table, link - 1)->next) {
        table->change_state(link - 1, ENTRY_UNLOADED, entry_at(table, link - 1)->method.skipped);
        map_remove(&table->numbers, entry_at(table, link - 1)->key);
    }
    pthread_mutex_unlock(&table->lock);
}

bool method_table_add_reader(struct method_table *table, struct table_reader *reader) {
    if (!extend(&reader->views, table->count * table->view_size))
        return false;
    reader->next = table->readers;
    table->readers = reader;
    table->note_resize();
    return true;
}

void method_table_remove_reader(struct method_table *table, struct table_reader *reader) {
    struct table_reader **link = &table->readers;
    while (*link != reader)
        link = &(*link)->next;
    *link = reader->next;
    buffer_free(&reader->views);
    table->note_resize();
}

void method_table_set_globs(struct method_table *table, struct table_reader *reader,
                            const char *globs, void (*before_change)(uint32_t number)) {
    if (strcmp(reader->globs, globs) == 0)
        return;
    snprintf(reader->globs, sizeof reader->globs, "%s", globs);
    for (uint32_t i = 0; i < table->count; i++) {
        const struct table_entry *entry = entry_at(table, i);
        struct table_view *view = view_of(table, reader, i);
        bool matches = entry->state != ENTRY_FREE && methods_match(globs, &entry->method);
        if (before_change && matches != view->matches)
            before_change(i);
        view->is_new |= matches && !view->matches && entry->state == ENTRY_CHOSEN;
        view->matches = matches;
    }
}

bool method_table_end_flush(struct method_table *table, struct table_reader *reader,
                            uint32_t number) {
    struct table_view *view = view_of(table, reader, number);
    view->is_new = false;
    if (entry_at(table, number)->state != ENTRY_UNLOADED)
        return false;
    view->flushes_unloaded += view->flushes_unloaded < FLUSHES_AFTER_UNLOADING;
    for (const struct table_reader *each = table->readers; each; each = each->next)
        if (view_of(table, each, number)->flushes_unloaded < FLUSHES_AFTER_UNLOADING)
            return false;
    return true;
}
