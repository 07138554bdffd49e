#include "agent/hotspot/layout.h"

#include "agent/symbols/loaded_library.h"
#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 4 };
enum presence { OPTIONAL, NEEDED };

struct layout vm;

#define AS_ROW(name, presence, ...) {&vm.name, presence, {__VA_ARGS__}},
static const struct row {
    uintptr_t *value;
    enum presence presence;
    const char *names[MAX_NAMES];
} rows[] = {LAYOUT_ROWS(AS_ROW)};

/* One of the JVM's tables, with the offsets of an entry's fields. A null type name ends it. */
struct table {
    const char *first;
    uintptr_t stride, type, field, field_type, is_static, value, address;
};

static uintptr_t exported(void *jvm, const char *name) {
    const uintptr_t *word = dlsym(jvm, name);
    return word ? *word : 0;
}

static const char *text_at(const char *entry, uintptr_t offset) {
    return *(const char *const *)(entry + offset);
}

/* `wanted` is "field" or "field as T". */
static bool is_field(const struct table *fields, const char *entry, const char *wanted) {
    static const char as[] = " as ";
    const char *name = text_at(entry, fields->field), *type = text_at(entry, fields->field_type);
    size_t length = strlen(name);
    if (strncmp(wanted, name, length) != 0)
        return false;
    wanted += length;
    return !*wanted ||
           (type && strncmp(wanted, as, strlen(as)) == 0 && strcmp(wanted + strlen(as), type) == 0);
}

static uintptr_t look_up(const struct table *fields, const struct table *types, const char *name) {
    const char *dot = strchr(name, '.');
    const struct table *table = dot ? fields : types;
    size_t length = dot ? (size_t)(dot - name) : strlen(name);
    for (const char *entry = table->first; text_at(entry, table->type); entry += table->stride) {
        const char *type = text_at(entry, table->type);
        if (*type != *name || strncmp(type, name, length) != 0 || type[length])
            continue;
        if (dot && !is_field(fields, entry, dot + 1))
            continue;
        bool is_static = dot && *(const int32_t *)(entry + table->is_static);
        return *(const uintptr_t *)(entry + (is_static ? table->address : table->value));
    }
    return LAYOUT_ABSENT;
}

/* Gives the low 32 bits. */
static uintptr_t look_up_constant(const struct table *constants, const char *name) {
    for (const char *entry = constants->first; entry && text_at(entry, constants->type);
         entry += constants->stride)
        if (strcmp(text_at(entry, constants->type), name) == 0)
            return *(const uint32_t *)(entry + constants->value);
    return LAYOUT_ABSENT;
}

static bool refuse(struct error *err, const char *missing) {
    return error_set(err, "this JVM has no %s; use a HotSpot JVM of Java %d to %d", missing,
                     OLDEST_JAVA, NEWEST_JAVA);
}

/* Before Java 9, which added modules, HotSpot had version numbers of its own: 25 came with Java 8.
 */
static bool check_version(struct error *err) {
    int first = (int)strtol(*(const char *const *)vm.vm_release, NULL, 10);
    vm.java_version = vm.has_modules ? first : first - 17;
    return vm.java_version >= OLDEST_JAVA ||
           error_set(err,
                     "this JVM is of Java %d, whose layout sampler " SAMPLER_VERSION " does not "
                     "know; use a HotSpot JVM of Java %d to %d",
                     vm.java_version, OLDEST_JAVA, NEWEST_JAVA);
}

/* JDK 27 has these fields, but no longer lists them. Each is at a fixed distance from the end of
 * its type (oops/methodData.hpp, gc/z/zForwarding.hpp). In a newer JVM, the features that need
 * them are off. */
static void add_unlisted_rows(void) {
    enum { CELL = 8, PROFILE_SIZE_TO_DATA = 12, ENTRY_BCI = 2, REFERENCES_TO_END = 48 };
    if (!layout_has(vm.profile_data) && layout_has(vm.profile_header_size)) {
        vm.profile_data = vm.profile_header_size - CELL;
        vm.profile_size = vm.profile_data - PROFILE_SIZE_TO_DATA;
        vm.profile_entry_tag = 0;
        vm.profile_entry_bci = ENTRY_BCI;
    }
    if (!layout_has(vm.z_forwarding_references) && layout_has(vm.z_forwarding_size))
        vm.z_forwarding_references = vm.z_forwarding_size - REFERENCES_TO_END;
}

static bool read_tables(void *jvm, struct error *err) {
    const struct table fields = {
        .first = (const char *)exported(jvm, "gHotSpotVMStructs"),
        .stride = exported(jvm, "gHotSpotVMStructEntryArrayStride"),
        .type = exported(jvm, "gHotSpotVMStructEntryTypeNameOffset"),
        .field = exported(jvm, "gHotSpotVMStructEntryFieldNameOffset"),
        .field_type = exported(jvm, "gHotSpotVMStructEntryTypeStringOffset"),
        .is_static = exported(jvm, "gHotSpotVMStructEntryIsStaticOffset"),
        .value = exported(jvm, "gHotSpotVMStructEntryOffsetOffset"),
        .address = exported(jvm, "gHotSpotVMStructEntryAddressOffset"),
    };
    const struct table types = {
        .first = (const char *)exported(jvm, "gHotSpotVMTypes"),
        .stride = exported(jvm, "gHotSpotVMTypeEntryArrayStride"),
        .type = exported(jvm, "gHotSpotVMTypeEntryTypeNameOffset"),
        .value = exported(jvm, "gHotSpotVMTypeEntrySizeOffset"),
    };
    const struct table constants = {
        .first = (const char *)exported(jvm, "gHotSpotVMIntConstants"),
        .stride = exported(jvm, "gHotSpotVMIntConstantEntryArrayStride"),
        .type = exported(jvm, "gHotSpotVMIntConstantEntryNameOffset"),
        .value = exported(jvm, "gHotSpotVMIntConstantEntryValueOffset"),
    };
    const struct table long_constants = {
        .first = (const char *)exported(jvm, "gHotSpotVMLongConstants"),
        .stride = exported(jvm, "gHotSpotVMLongConstantEntryArrayStride"),
        .type = exported(jvm, "gHotSpotVMLongConstantEntryNameOffset"),
        .value = exported(jvm, "gHotSpotVMLongConstantEntryValueOffset"),
    };
    if (!fields.first || !types.first)
        return refuse(err, "gHotSpotVMStructs");
    const char *missing = NULL;
    for (const struct row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
        uintptr_t value = LAYOUT_ABSENT;
        for (int i = 0; i < MAX_NAMES && row->names[i] && !layout_has(value); i++)
            value = look_up(&fields, &types, row->names[i]);
        if (!layout_has(value) && !strchr(row->names[0], '.'))
            value = look_up_constant(&constants, row->names[0]);
        if (!layout_has(value) && !strchr(row->names[0], '.'))
            value = look_up_constant(&long_constants, row->names[0]);
        if (!layout_has(value) && row->presence == NEEDED && !missing)
            missing = row->names[0];
        *row->value = value;
    }
    vm.has_modules = dlsym(jvm, "JVM_DefineModule") != NULL;
    vm.has_virtual_threads = dlsym(jvm, "JVM_CurrentCarrierThread") != NULL;
    if (layout_has(vm.vm_release) && !check_version(err))
        return false;
    if (missing)
        return refuse(err, missing);
    add_unlisted_rows();
    vm.list_jvms = dlsym(jvm, "JNI_GetCreatedJavaVMs");
    vm.handle_fault = dlsym(jvm, "JVM_handle_linux_signal");
    vm.async_get_call_trace = dlsym(jvm, "AsyncGetCallTrace");
    return vm.async_get_call_trace || refuse(err, "AsyncGetCallTrace");
}

/* A library's segments are in the order of their addresses. */
static int find_bounds(struct dl_phdr_info *library, size_t size, void *inside) {
    (void)size;
    vm.library_low = vm.library_high = 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &library->dlpi_phdr[i];
        if (part->p_type != PT_LOAD)
            continue;
        if (!vm.library_high)
            vm.library_low = library->dlpi_addr + part->p_vaddr;
        vm.library_high = library->dlpi_addr + part->p_vaddr + part->p_memsz;
    }
    return layout_is_in_library((uintptr_t)inside);
}

bool layout_load(const void *inside_jvm, struct error *err) {
    void *jvm = loaded_library_at(inside_jvm);
    if (!jvm)
        return refuse(err, "libjvm.so");
    dl_iterate_phdr(find_bounds, (void *)inside_jvm);
    bool loaded = read_tables(jvm, err);
    vm.library = jvm;
    return loaded;
}

bool layout_has_all(const uintptr_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!layout_has(values[i]))
            return false;
    return true;
}
