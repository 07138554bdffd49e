/* Where HotSpot keeps things, as the running JVM describes itself in gHotSpotVMStructs. */
#pragma once
#include "common/error.h"
#include <stddef.h>
#include <stdint.h>

/* Each row: our name, whether a JVM without it is refused, and its names in the JVM's tables
 * from JDK 8 to 27. "Type.field" gives an offset, or the address of a static; "Type" a size; and
 * "Type::name" a constant. "Type.field as T" matches only a field that is declared as a T. */
#define LAYOUT_ROWS(X)                                                                             \
    X(flags, NEEDED, "JVMFlag.flags", "Flag.flags")                                                \
    X(flag_count, NEEDED, "JVMFlag.numFlags", "Flag.numFlags")                                     \
    X(flag_size, NEEDED, "JVMFlag", "Flag")                                                        \
    X(flag_name, NEEDED, "JVMFlag._name", "Flag._name")                                            \
    X(flag_address, NEEDED, "JVMFlag._addr", "Flag._addr")                                         \
    X(flag_origin, NEEDED, "JVMFlag._flags", "Flag._flags")                                        \
    X(arguments, OPTIONAL, "Arguments._jvm_args_array")                                            \
    X(argument_count, OPTIONAL, "Arguments._num_jvm_args")                                         \
    X(vm_release, NEEDED, "Abstract_VM_Version._s_vm_release")                                     \
    X(vm_description, OPTIONAL, "Abstract_VM_Version._s_internal_vm_info_string")                  \
    X(java_command, OPTIONAL, "Arguments._java_command")                                           \
    X(only_heap, OPTIONAL, "CodeCache._heap")                                                      \
    X(heaps, OPTIONAL, "CodeCache._heaps")                                                         \
    X(array_length, NEEDED, "GrowableArrayBase._len", "GenericGrowableArray._len")                 \
    X(array_data, NEEDED, "GrowableArray<int>._data")                                              \
    X(heap_memory, NEEDED, "CodeHeap._memory")                                                     \
    X(heap_segment_map, NEEDED, "CodeHeap._segmap")                                                \
    X(heap_segment_shift, NEEDED, "CodeHeap._log2_segment_size")                                   \
    X(space_low, NEEDED, "VirtualSpace._low")                                                      \
    X(space_high, OPTIONAL, "VirtualSpace._high")                                                  \
    X(space_limit, NEEDED, "VirtualSpace._high_boundary")                                          \
    X(block_size, NEEDED, "HeapBlock")                                                             \
    X(block_used, NEEDED, "HeapBlock::Header._used")                                               \
    X(blob_name, NEEDED, "CodeBlob._name")                                                         \
    X(blob_size, NEEDED, "CodeBlob._size")                                                         \
    X(blob_frame_words, NEEDED, "CodeBlob._frame_size")                                            \
    X(blob_code_address, OPTIONAL, "CodeBlob._code_begin")                                         \
    X(blob_code_offset, OPTIONAL, "CodeBlob._code_offset")                                         \
    X(blob_data_offset, NEEDED, "CodeBlob._data_offset")                                           \
    X(blob_mutable_data, OPTIONAL, "CodeBlob._mutable_data")                                       \
    X(blob_relocation_size, OPTIONAL, "CodeBlob._relocation_size")                                 \
    X(blob_oop_maps, NEEDED, "CodeBlob._oop_maps")                                                 \
    X(oop_map_count, NEEDED, "ImmutableOopMapSet._count", "OopMapSet._om_count")                   \
    X(nmethod_method, NEEDED, "nmethod._method", "CompiledMethod._method")                         \
    X(nmethod_id, NEEDED, "nmethod._compile_id")                                                   \
    X(nmethod_tier, NEEDED, "nmethod._comp_level")                                                 \
    X(nmethod_state, OPTIONAL, "nmethod._state")                                                   \
    X(nmethod_entry_bci, OPTIONAL, "nmethod._entry_bci")                                           \
    X(nmethod_osr_link, OPTIONAL, "nmethod._osr_link")                                             \
    X(class_osr_head, OPTIONAL, "InstanceKlass._osr_nmethods_head")                                \
    X(method_code, OPTIONAL, "Method._code")                                                       \
    X(nmethod_stubs, OPTIONAL, "nmethod._stub_offset")                                             \
    X(method_profile, OPTIONAL, "Method._method_data")                                             \
    X(profile_header_size, OPTIONAL, "MethodData")                                                 \
    X(profile_size, OPTIONAL, "MethodData._data_size")                                             \
    X(profile_data, OPTIONAL, "MethodData._data[0]")                                               \
    X(profile_entry_tag, OPTIONAL, "DataLayout._header._struct._tag")                              \
    X(profile_entry_bci, OPTIONAL, "DataLayout._header._struct._bci")                              \
    X(nmethod_original_pc, NEEDED, "nmethod._orig_pc_offset")                                      \
    X(nmethod_deopt, NEEDED, "nmethod._deoptimize_offset", "nmethod._deopt_handler_offset",        \
      "CompiledMethod._deopt_handler_begin", "nmethod._deopt_handler_entry_offset")                \
    X(nmethod_deopt_handle, OPTIONAL, "nmethod._deoptimize_mh_offset",                             \
      "nmethod._deopt_mh_handler_offset", "CompiledMethod._deopt_mh_handler_begin")                \
    X(nmethod_immutable_data, OPTIONAL, "nmethod._immutable_data")                                 \
    X(nmethod_pcs, NEEDED, "nmethod._scopes_pcs_offset")                                           \
    X(nmethod_dependencies, OPTIONAL, "nmethod._dependencies_offset")                              \
    X(nmethod_scopes_offset, OPTIONAL, "nmethod._scopes_data_offset")                              \
    X(nmethod_scopes_address, OPTIONAL, "CompiledMethod._scopes_data_begin")                       \
    X(nmethod_metadata, OPTIONAL, "nmethod._metadata_offset")                                      \
    X(pc_size, NEEDED, "PcDesc")                                                                   \
    X(pc_offset, NEEDED, "PcDesc._pc_offset")                                                      \
    X(pc_scope, NEEDED, "PcDesc._scope_decode_offset")                                             \
    X(interpreter, NEEDED, "AbstractInterpreter._code")                                            \
    X(queue_buffer, NEEDED, "StubQueue._stub_buffer")                                              \
    X(call_stub_return, NEEDED, "StubRoutines._call_stub_return_address")                          \
    X(method_size, NEEDED, "Method")                                                               \
    X(method_const, NEEDED, "Method._constMethod")                                                 \
    X(method_access, NEEDED, "Method._access_flags")                                               \
    X(const_size, NEEDED, "ConstMethod")                                                           \
    X(const_pool, NEEDED, "ConstMethod._constants")                                                \
    X(const_flags, NEEDED, "ConstMethod._flags", "ConstMethod._flags._flags")                      \
    X(const_code_size, NEEDED, "ConstMethod._code_size")                                           \
    X(const_name, NEEDED, "ConstMethod._name_index")                                               \
    X(const_signature, NEEDED, "ConstMethod._signature_index")                                     \
    X(const_number, NEEDED, "ConstMethod._method_idnum")                                           \
    X(pool_size, NEEDED, "ConstantPool")                                                           \
    X(pool_holder, NEEDED, "ConstantPool._pool_holder")                                            \
    X(string_class, OPTIONAL,                                                                      \
      "vmClasses._klasses[static_cast<int>(vmClassID::String_klass_knum)]",                        \
      "SystemDictionary._well_known_klasses[SystemDictionary::String_klass_knum]")                 \
    X(class_name, NEEDED, "Klass._name")                                                           \
    X(class_loader_data, OPTIONAL, "Klass._class_loader_data", "InstanceKlass._class_loader_data") \
    X(class_mirror, OPTIONAL, "Klass._java_mirror")                                                \
    X(mirror_class_offset, OPTIONAL, "java_lang_Class._klass_offset")                              \
    X(class_access, NEEDED, "Klass._access_flags", "InstanceKlass._access_flags")                  \
    X(class_methods, NEEDED, "InstanceKlass._methods")                                             \
    X(method_array_data, NEEDED, "Array<Method*>._data")                                           \
    X(class_method_ids, NEEDED, "InstanceKlass._methods_jmethod_ids")                              \
    X(symbol_length, NEEDED, "Symbol._length")                                                     \
    X(symbol_number, OPTIONAL, "Symbol._identity_hash as int")                                     \
    X(symbol_body, NEEDED, "Symbol._body")                                                         \
    X(thread_size, NEEDED, "JavaThread")                                                           \
    X(thread_state, NEEDED, "JavaThread._thread_state")                                            \
    X(state_in_native, NEEDED, "_thread_in_native")                                                \
    X(state_in_vm, NEEDED, "_thread_in_vm")                                                        \
    X(state_in_java, NEEDED, "_thread_in_Java")                                                    \
    X(state_blocked, NEEDED, "_thread_blocked")                                                    \
    X(thread_anchor, NEEDED, "JavaThread._anchor")                                                 \
    X(thread_stack_base, NEEDED, "JavaThread._stack_base")                                         \
    X(thread_stack_size, NEEDED, "JavaThread._stack_size")                                         \
    X(thread_os, NEEDED, "JavaThread._osthread", "Thread._osthread")                               \
    X(thread_deopt, NEEDED, "JavaThread._vframe_array_head")                                       \
    X(thread_last_deopt, OPTIONAL, "JavaThread._vframe_array_last")                                \
    X(os_thread_id, NEEDED, "OSThread._thread_id")                                                 \
    X(anchor_sp, NEEDED, "JavaFrameAnchor._last_Java_sp")                                          \
    X(anchor_pc, NEEDED, "JavaFrameAnchor._last_Java_pc")                                          \
    X(anchor_fp, NEEDED, "JavaFrameAnchor._last_Java_fp")                                          \
    X(wrapper_anchor, NEEDED, "JavaCallWrapper._anchor")                                           \
    X(deopt_frame, NEEDED, "vframeArray._original")                                                \
    X(deopt_caller, NEEDED, "vframeArray._caller")                                                 \
    X(thread_pending_monitor, NEEDED, "JavaThread._current_pending_monitor",                       \
      "Thread._current_pending_monitor")                                                           \
    X(thread_waiting_monitor, NEEDED, "JavaThread._current_waiting_monitor",                       \
      "Thread._current_waiting_monitor")                                                           \
    X(thread_allocated, NEEDED, "Thread._allocated_bytes")                                         \
    X(thread_buffer, NEEDED, "Thread._tlab")                                                       \
    X(buffer_start, NEEDED, "ThreadLocalAllocBuffer._start")                                       \
    X(buffer_top, NEEDED, "ThreadLocalAllocBuffer._top")                                           \
    X(thread_object, NEEDED, "JavaThread._threadObj")                                              \
    X(thread_object_handle, OPTIONAL, "JavaThread._threadObj as OopHandle")                        \
    X(thread_virtual, OPTIONAL, "JavaThread._vthread")                                             \
    X(thread_current_id, OPTIONAL, "JavaThread._monitor_owner_id", "JavaThread._lock_id")          \
    X(perf_start, OPTIONAL, "PerfMemory._start")                                                   \
    X(perf_end, OPTIONAL, "PerfMemory._end")                                                       \
    X(perf_top, OPTIONAL, "PerfMemory._top")                                                       \
    X(thread_count, OPTIONAL, "Threads._number_of_threads")                                        \
    X(thread_first, OPTIONAL, "Threads._thread_list")                                              \
    X(thread_next, OPTIONAL, "JavaThread._next")                                                   \
    X(thread_list, OPTIONAL, "ThreadsSMRSupport._java_thread_list")                                \
    X(thread_list_length, OPTIONAL, "ThreadsList._length")                                         \
    X(thread_list_array, OPTIONAL, "ThreadsList._threads")                                         \
    X(method_entry, NEEDED, "Method._from_compiled_entry")                                         \
    X(class_layout, NEEDED, "Klass._layout_helper")                                                \
    X(heap, NEEDED, "Universe._collectedHeap")                                                     \
    X(heap_collections, NEEDED, "CollectedHeap._total_collections")                                \
    X(heap_paused, NEEDED, "CollectedHeap._is_stw_gc_active", "CollectedHeap._is_gc_active")       \
    X(narrow_base, OPTIONAL, "CompressedOops._base", "CompressedOops._narrow_oop._base",           \
      "Universe._narrow_oop._base")                                                                \
    X(narrow_shift, OPTIONAL, "CompressedOops._shift", "CompressedOops._narrow_oop._shift",        \
      "Universe._narrow_oop._shift")                                                               \
    X(narrow_class_base, OPTIONAL, "CompressedKlassPointers._base",                                \
      "CompressedKlassPointers._narrow_klass._base", "Universe._narrow_klass._base")               \
    X(narrow_class_shift, OPTIONAL, "CompressedKlassPointers._shift",                              \
      "CompressedKlassPointers._narrow_klass._shift", "Universe._narrow_klass._shift")             \
    X(compact_class_shift, OPTIONAL, "markWord::klass_shift")                                      \
    X(monitor_object, OPTIONAL, "ObjectMonitor._object")                                           \
    X(class_fields, OPTIONAL, "InstanceKlass._fieldinfo_stream")                                   \
    X(monitor_owner, OPTIONAL, "ObjectMonitor._owner")                                             \
    X(monitor_stack_locker, OPTIONAL, "ObjectMonitor._stack_locker")                               \
    X(thread_lock_stack, OPTIONAL, "JavaThread._lock_stack")                                       \
    X(lock_stack_top, OPTIONAL, "LockStack._top")                                                  \
    X(lock_stack_base, OPTIONAL, "LockStack._base[0]")                                             \
    X(class_init_state, OPTIONAL, "InstanceKlass._init_state")                                     \
    X(class_init_thread, OPTIONAL, "InstanceKlass._init_thread")                                   \
    X(being_initialized, OPTIONAL, "InstanceKlass::being_initialized")                             \
    X(being_linked, OPTIONAL, "InstanceKlass::being_linked")                                       \
    X(space_top, OPTIONAL, "ContiguousSpace._top")                                                 \
    X(space_bottom, OPTIONAL, "ContiguousSpace._bottom", "Space._bottom")                          \
    X(mutable_space_top, OPTIONAL, "MutableSpace._top")                                            \
    X(mutable_space_bottom, OPTIONAL, "MutableSpace._bottom", "ImmutableSpace._bottom")            \
    X(parallel_young, OPTIONAL, "ParallelScavengeHeap._young_gen")                                 \
    X(parallel_old, OPTIONAL, "ParallelScavengeHeap._old_gen")                                     \
    X(parallel_eden, OPTIONAL, "PSYoungGen._eden_space")                                           \
    X(parallel_from, OPTIONAL, "PSYoungGen._from_space")                                           \
    X(parallel_old_space, OPTIONAL, "PSOldGen._object_space")                                      \
    X(serial_young, OPTIONAL, "SerialHeap._young_gen", "GenCollectedHeap._young_gen",              \
      "GenCollectedHeap._gens")                                                                    \
    X(serial_old, OPTIONAL, "SerialHeap._old_gen", "GenCollectedHeap._old_gen")                    \
    X(serial_eden, OPTIONAL, "DefNewGeneration._eden_space")                                       \
    X(serial_from, OPTIONAL, "DefNewGeneration._from_space")                                       \
    X(serial_old_space, OPTIONAL, "TenuredGeneration._the_space",                                  \
      "OneContigSpaceCardGeneration._the_space")                                                   \
    X(g1_allocator, OPTIONAL, "G1CollectedHeap._allocator")                                        \
    X(g1_used, OPTIONAL, "G1CollectedHeap._summary_bytes_used", "G1Allocator._summary_bytes_used") \
    X(shenandoah_generation, OPTIONAL, "ShenandoahHeap._global_generation",                        \
      "ShenandoahHeap._free_set")                                                                  \
    X(shenandoah_used, OPTIONAL, "ShenandoahGeneration._used", "ShenandoahHeap._used",             \
      "ShenandoahFreeSet._total_global_used")                                                      \
    X(z_used, OPTIONAL, "ZPageAllocator._used")                                                    \
    X(z_partitions, OPTIONAL, "ZPageAllocator._partitions")                                        \
    X(z_partition_used, OPTIONAL, "ZPartition._used")                                              \
    X(z_partition_count, OPTIONAL, "ZNUMA._count")                                                 \
    X(old_z_allocator, OPTIONAL, "XHeap._page_allocator")                                          \
    X(old_z_used, OPTIONAL, "XPageAllocator._used")                                                \
    X(z_globals, OPTIONAL, "ZGlobalsForVMStructs._instance_p")                                     \
    X(z_good_mask, OPTIONAL, "ZGlobalsForVMStructs._ZPointerLoadGoodMask")                         \
    X(z_offset_mask, OPTIONAL, "ZGlobalsForVMStructs._ZAddressOffsetMask")                         \
    X(z_heap, OPTIONAL, "ZCollectedHeap._heap")                                                    \
    X(z_heap_size, OPTIONAL, "ZHeap")                                                              \
    X(z_allocator, OPTIONAL, "ZHeap._page_allocator")                                              \
    X(z_page_table, OPTIONAL, "ZHeap._page_table")                                                 \
    X(z_page_type, OPTIONAL, "ZPage._type")                                                        \
    X(z_page_cycle, OPTIONAL, "ZPage._seqnum")                                                     \
    X(z_page_range, OPTIONAL, "ZPage._virtual")                                                    \
    X(z_page_top, OPTIONAL, "ZPage._top")                                                          \
    X(z_range_start, OPTIONAL, "ZVirtualMemory._start")                                            \
    X(z_range_end, OPTIONAL, "ZVirtualMemory._end")                                                \
    X(z_range_size, OPTIONAL, "ZVirtualMemory._size")                                              \
    X(z_forwarding_size, OPTIONAL, "ZForwarding")                                                  \
    X(z_forwarding_range, OPTIONAL, "ZForwarding._virtual")                                        \
    X(z_forwarding_shift, OPTIONAL, "ZForwarding._object_alignment_shift")                         \
    X(z_forwarding_length, OPTIONAL, "ZForwarding._entries")                                       \
    X(z_forwarding_references, OPTIONAL, "ZForwarding._ref_count")                                 \
    X(g1_manager, OPTIONAL, "G1CollectedHeap._hrm")                                                \
    X(g1_table, OPTIONAL, "G1HeapRegionManager._regions", "HeapRegionManager._regions")            \
    X(g1_table_base, OPTIONAL, "G1HeapRegionTable._base")                                          \
    X(g1_table_count, OPTIONAL, "G1HeapRegionTable._length")                                       \
    X(g1_table_bias, OPTIONAL, "G1HeapRegionTable._bias")                                          \
    X(g1_table_shift, OPTIONAL, "G1HeapRegionTable._shift_by")                                     \
    X(g1_region_type, OPTIONAL, "G1HeapRegion._type", "HeapRegion._type")                          \
    X(g1_type_tag, OPTIONAL, "G1HeapRegionType._tag", "HeapRegionType._tag")                       \
    X(old_z_globals, OPTIONAL, "XGlobalsForVMStructs._instance_p",                                 \
      "ZGlobalsForVMStructs._instance_p")                                                          \
    X(old_z_weak_bad_mask, OPTIONAL, "XGlobalsForVMStructs._XAddressWeakBadMask",                  \
      "ZGlobalsForVMStructs._ZAddressWeakBadMask")                                                 \
    X(old_z_offset_mask, OPTIONAL, "XGlobalsForVMStructs._XAddressOffsetMask",                     \
      "ZGlobalsForVMStructs._ZAddressOffsetMask")                                                  \
    X(old_z_heap, OPTIONAL, "XCollectedHeap._heap", "ZCollectedHeap._heap")                        \
    X(old_z_forwardings, OPTIONAL, "XHeap._forwarding_table", "ZHeap._forwarding_table")           \
    X(old_z_forwarding_size, OPTIONAL, "XForwarding", "ZForwarding")                               \
    X(old_z_forwarding_range, OPTIONAL, "XForwarding._virtual", "ZForwarding._virtual")            \
    X(old_z_forwarding_shift, OPTIONAL, "XForwarding._object_alignment_shift",                     \
      "ZForwarding._object_alignment_shift")                                                       \
    X(old_z_forwarding_length, OPTIONAL, "XForwarding._entries", "ZForwarding._entries")           \
    X(old_z_forwarding_references, OPTIONAL, "XForwarding._ref_count", "ZForwarding._ref_count")   \
    X(old_z_pages, OPTIONAL, "ZHeap._pagetable")                                                   \
    X(old_z_page_forwarding, OPTIONAL, "ZPage._forwarding")                                        \
    X(old_z_small_shift, OPTIONAL, "ZGlobalsForVMStructs._ZObjectAlignmentSmallShift")

enum { OLDEST_JAVA = 8, NEWEST_JAVA = 27 };

#define LAYOUT_AS_FIELD(name, ...) uintptr_t name;
#define LAYOUT_ABSENT UINTPTR_MAX

struct layout {
    LAYOUT_ROWS(LAYOUT_AS_FIELD)
    /* Only for what no probe can tell, such as a bug. docs/architecture.md lists each use. */
    int java_version;
    bool has_modules, has_virtual_threads; /* Told by the functions that libjvm.so exports. */
    void *library; /* The dlopen handle of libjvm.so, which is never unloaded. */
    uintptr_t library_low, library_high;
    void *async_get_call_trace, *handle_fault,
        *list_jvms; /* Functions of libjvm.so. The last two may be NULL. */
};

/* Constant once layout_load has succeeded. */
extern struct layout vm;

static inline bool layout_has(uintptr_t row) { return row != LAYOUT_ABSENT; }

static inline bool layout_is_in_library(uintptr_t address) {
    return address >= vm.library_low && address < vm.library_high;
}

/* Whether the JVM is newer than any that the agent knows. What its tables omit is then a guess, and
 * nothing may be sampled before the checks of layout_check.h have passed. */
static inline bool layout_is_newer(void) { return vm.java_version > NEWEST_JAVA; }

/* Fills in `vm` from the library that holds the address `inside_jvm`. Fails for a JVM that is not
 * HotSpot, or whose layout we do not know. In the second case the rows that it has are filled in
 * all the same. */
bool layout_load(const void *inside_jvm, struct error *err);

/* Whether the JVM has every one of these optional rows, as in LAYOUT_HAS_ALL(vm.a, vm.b). */
#define LAYOUT_HAS_ALL(...)                          \
    layout_has_all((const uintptr_t[]){__VA_ARGS__}, \
                   sizeof((uintptr_t[]){__VA_ARGS__}) / sizeof(uintptr_t))
bool layout_has_all(const uintptr_t *values, size_t count);
