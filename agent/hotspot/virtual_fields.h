/* Where the JDK's classes keep what the agent reads of virtual threads that are not mounted (JDK 21
 * and later). Any thread. */
#pragma once
#include "agent/hotspot/heap.h"
#include <jni.h>

/* Each value is 0 until its class has been prepared. */
struct virtual_fields {
    /* Classes. */
    _Atomic uintptr_t thread_class, registry_class, root_class, ids_class;
    _Atomic uintptr_t executor_class, shared_class, flock_container_class, poller_class;
    /* Offsets of instance fields. */
    _Atomic uintptr_t id, blocker, state, continuation, carrier, is_mounted;
    _Atomic uintptr_t executor_threads, shared_threads, flock, flock_threads, referent;
    _Atomic uintptr_t newest_scope, older_scope;
    _Atomic uintptr_t set_map, map_table, node_hash, node_key, node_next, next_table, tree_first;
    _Atomic uintptr_t node_value, poller_map, master_poller, carrier_pollers;
    /* Static fields on JDK 21, and then instance fields of `poller_group`. */
    _Atomic uintptr_t read_pollers, write_pollers;
    /* Offsets of static fields. */
    _Atomic uintptr_t scheduler, registry, tracks_all, root_threads, next_id_address, poller_group;
};

extern struct virtual_fields virtual_fields;

/* On a Java thread, for each class that is prepared. `holder` is the class's name and `class` its
 * address. */
void virtual_fields_inspect(jclass type, const char *holder, uintptr_t class);

/* The offset of a field in an object or, if it is static, in the class's java.lang.Class. 0 if the
 * class declares none of that name. On a Java thread. */
uintptr_t virtual_fields_find(jclass type, uintptr_t class, const char *name);

/* The object that holds a class's static fields. */
uintptr_t virtual_fields_statics(struct heap_reader *heap, uintptr_t class);
