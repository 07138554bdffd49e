#include "agent/hotspot/virtual_fields.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include <string.h>

enum { ACC_STATIC = 8 };

/* A static field's jfieldID points to a JNIid: its class, a link and the offset
 * (oops/instanceKlass.hpp). */
enum { JNI_ID_OFFSET = 2 * sizeof(uintptr_t) };

struct virtual_fields virtual_fields;

#define CONTAINERS "jdk/internal/vm/ThreadContainers"
#define ROOT CONTAINERS "$RootContainer$TrackingRootContainer"
#define SHARED "jdk/internal/vm/SharedThreadContainer"
#define FLOCK "jdk/internal/misc/ThreadFlock"
#define EXECUTOR "java/util/concurrent/ThreadPerTaskExecutor"
#define MAP "java/util/concurrent/ConcurrentHashMap"
#define POLLER "sun/nio/ch/Poller"
#define VIRTUAL "java/lang/VirtualThread"

/* A row without a field's name stands for the class. It comes last, so that whoever knows a class
 * knows its fields. */
static const struct member {
    const char *holder, *name;
    _Atomic uintptr_t *value;
} members[] = {
    {"java/lang/Thread", "tid", &virtual_fields.id},
    {"java/lang/Thread", "parkBlocker", &virtual_fields.blocker},
    {"java/lang/Thread", "headStackableScopes", &virtual_fields.newest_scope},
    {"jdk/internal/vm/StackableScope", "previous", &virtual_fields.older_scope},
    {"java/lang/Thread$ThreadIdentifiers", "NEXT_TID_OFFSET", &virtual_fields.next_id_address},
    {"java/lang/Thread$ThreadIdentifiers", NULL, &virtual_fields.ids_class},
    {"java/lang/ref/Reference", "referent", &virtual_fields.referent},
    {"jdk/internal/vm/Continuation", "mounted", &virtual_fields.is_mounted},
    {VIRTUAL, "state", &virtual_fields.state},
    {VIRTUAL, "cont", &virtual_fields.continuation},
    {VIRTUAL, "carrierThread", &virtual_fields.carrier},
    {VIRTUAL, "DEFAULT_SCHEDULER", &virtual_fields.scheduler},
    {VIRTUAL, NULL, &virtual_fields.thread_class},
    {CONTAINERS, "CONTAINER_REGISTRY", &virtual_fields.registry},
    {CONTAINERS, "TRACK_ALL_THREADS", &virtual_fields.tracks_all},
    {CONTAINERS, NULL, &virtual_fields.registry_class},
    {ROOT, "VTHREADS", &virtual_fields.root_threads},
    {ROOT, NULL, &virtual_fields.root_class},
    {EXECUTOR, "threads", &virtual_fields.executor_threads},
    {EXECUTOR, NULL, &virtual_fields.executor_class},
    {SHARED, "virtualThreads", &virtual_fields.shared_threads},
    {SHARED, NULL, &virtual_fields.shared_class},
    {FLOCK, "threads", &virtual_fields.flock_threads},
    {FLOCK "$ThreadContainerImpl", "flock", &virtual_fields.flock},
    {FLOCK "$ThreadContainerImpl", NULL, &virtual_fields.flock_container_class},
    {POLLER, "map", &virtual_fields.poller_map},
    {POLLER, "READ_POLLERS", &virtual_fields.read_pollers},
    {POLLER, "WRITE_POLLERS", &virtual_fields.write_pollers},
    {POLLER, "POLLERS", &virtual_fields.poller_group},
    {POLLER, "POLLER_GROUP", &virtual_fields.poller_group},
    {POLLER, NULL, &virtual_fields.poller_class},
    {POLLER "$Pollers", "masterPoller", &virtual_fields.master_poller},
    {POLLER "$Pollers", "readPollers", &virtual_fields.read_pollers},
    {POLLER "$Pollers", "writePollers", &virtual_fields.write_pollers},
    /* From JDK 26, each of the JDK's ways to poll has a class, and a JVM uses one. */
    {POLLER "$VThreadsPollerGroup", "masterPoller", &virtual_fields.master_poller},
    {POLLER "$VThreadsPollerGroup", "readPollers", &virtual_fields.read_pollers},
    {POLLER "$VThreadsPollerGroup", "writePollers", &virtual_fields.write_pollers},
    {POLLER "$SystemThreadsPollerGroup", "readPollers", &virtual_fields.read_pollers},
    {POLLER "$SystemThreadsPollerGroup", "writePollers", &virtual_fields.write_pollers},
    {POLLER "$PollerPerCarrierPollerGroup", "masterPoller", &virtual_fields.master_poller},
    {POLLER "$PollerPerCarrierPollerGroup", "readPollers", &virtual_fields.carrier_pollers},
    {POLLER "$PollerPerCarrierPollerGroup", "writePollers", &virtual_fields.write_pollers},
    {MAP "$CollectionView", "map", &virtual_fields.set_map},
    {MAP, "table", &virtual_fields.map_table},
    {MAP "$Node", "hash", &virtual_fields.node_hash},
    {MAP "$Node", "key", &virtual_fields.node_key},
    {MAP "$Node", "val", &virtual_fields.node_value},
    {MAP "$Node", "next", &virtual_fields.node_next},
    {MAP "$ForwardingNode", "nextTable", &virtual_fields.next_table},
    {MAP "$TreeBin", "first", &virtual_fields.tree_first},
};

static uintptr_t offset_of(jclass type, uintptr_t class, jfieldID field) {
    jint modifiers = 0;
    (*jvm.ti)->GetFieldModifiers(jvm.ti, type, field, &modifiers);
    if (!(modifiers & ACC_STATIC))
        return jvm_field_offset(field);
    return safe_fetch((uintptr_t)field) == class ? safe_fetch32((uintptr_t)field + JNI_ID_OFFSET)
                                                 : 0;
}

uintptr_t virtual_fields_find(jclass type, uintptr_t class, const char *name) {
    jint count = 0;
    jfieldID *fields = NULL;
    uintptr_t offset = 0;
    (*jvm.ti)->GetClassFields(jvm.ti, type, &count, &fields);
    for (jint i = 0; i < count && !offset; i++) {
        char *found = NULL;
        (*jvm.ti)->GetFieldName(jvm.ti, type, fields[i], &found, NULL, NULL);
        if (found && strcmp(found, name) == 0)
            offset = offset_of(type, class, fields[i]);
        (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)found);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)fields);
    return offset;
}

void virtual_fields_inspect(jclass type, const char *holder, uintptr_t class) {
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (!*members[i].value && strcmp(holder, members[i].holder) == 0)
            *members[i].value =
                members[i].name ? virtual_fields_find(type, class, members[i].name) : class;
}

uintptr_t virtual_fields_statics(struct heap_reader *heap, uintptr_t class) {
    return class && layout_has(vm.class_mirror) ? heap_root(heap, class + vm.class_mirror) : 0;
}
