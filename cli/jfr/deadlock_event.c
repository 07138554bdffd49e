#include "cli/jfr/deadlock_event.h"

#include "cli/profile/locks.h"
#include "cli/profile/sample.h"

/* A copy keeps all threads of a cycle, whatever the filters, or it would not be one. */
bool deadlock_event_read(struct resolver *resolver, const struct chunk *chunk,
                         const struct record *event) {
    struct profile *profile = resolver->profile;
    const struct type *type = event->type;
    struct range range = profile->selection.range;
    uint64_t time = chunk_time(chunk, value_named(event, "startTime"));
    if (time < range.from || (range.to && time >= range.to))
        return false;
    struct deadlocked_thread thread = {.key = {value_named(event, "cycle"), resolver->jvm,
                                               (uint32_t)value_named(event, "position")},
                                       .length = (uint32_t)value_named(event, "cycleLength")};
    bool is_selected;
    int platform = metadata_field(type, "eventThread"),
        virtual = metadata_field(type, "virtualThread");
    struct mounted mounted = resolve_mounted(resolver, event, virtual);
    thread.thread = mounted.group && value_number(event, platform) == value_number(event, virtual)
                        ? resolve_unmounted(resolver, &is_selected)
                        : resolve_thread(resolver, event, platform, &is_selected);
    is_selected |= mounted.is_selected;
    is_selected &= resolve_context(resolver, event, metadata_field(type, "context")).is_selected;
    thread.stack = resolve_stack(resolver, event, metadata_field(type, "stackTrace"), &(bool){0});
    thread.is_selected =
        is_selected && sample_select(&(struct sample){.key.stack = thread.stack}, profile);
    thread.name = resolve_thread_name(resolver, event, "virtualThread");
    thread.name = thread.name ? thread.name : resolve_thread_name(resolver, event, "eventThread");
    thread.owner = resolve_thread_name(resolver, event, "owner");
    thread.lock = locks_add_name(profile, resolver->jvm,
                                 resolve_class(resolver, event, metadata_field(type, "lockClass")),
                                 value_named(event, "address"));
    locks_add_deadlocked(profile, &thread);
    return true;
}
