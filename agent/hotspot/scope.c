#include "agent/hotspot/scope.h"

#include "agent/hotspot/unsigned5.h"

/* JDK 23 moved the debug information out of the code cache, and 25 the metadata. */
static uintptr_t section(const struct blob *blob, uintptr_t offset_field) {
    uintptr_t base = layout_has(vm.nmethod_immutable_data)
                         ? safe_fetch(blob->start + vm.nmethod_immutable_data)
                         : blob->start;
    return base + safe_fetch32(blob->start + offset_field);
}

static uintptr_t metadata_of(const struct blob *blob) {
    uintptr_t at = blob->start;
    if (layout_has(vm.blob_mutable_data))
        return safe_fetch(at + vm.blob_mutable_data) + safe_fetch32(at + vm.blob_relocation_size);
    if (layout_has(vm.nmethod_immutable_data))
        return at + safe_fetch32(at + vm.blob_data_offset) + safe_fetch16(at + vm.nmethod_metadata);
    return at + safe_fetch32(at + vm.nmethod_metadata);
}

static int32_t offset_in_code(const struct blob *blob, uintptr_t pc) {
    uintptr_t code = layout_has(vm.blob_code_address)
                         ? safe_fetch(blob->start + vm.blob_code_address)
                         : blob->start + safe_fetch32(blob->start + vm.blob_code_offset);
    return (int32_t)(pc - code);
}

static uintptr_t count_records(const struct blob *blob) {
    uintptr_t first = section(blob, vm.nmethod_pcs);
    uintptr_t end = section(blob, layout_has(vm.nmethod_dependencies) ? vm.nmethod_dependencies
                                                                      : vm.nmethod_scopes_offset);
    return end > first ? (end - first) / vm.pc_size : 0;
}

/* The PcDescs lie between one sentinel and at least one more, which have no scope. */
bool scope_has_more_records(const struct blob *blob, uint32_t count) {
    uintptr_t next = (uintptr_t)count + 1;
    return next < count_records(blob) &&
           safe_fetch32(section(blob, vm.nmethod_pcs) + next * vm.pc_size + vm.pc_scope) != 0;
}

/* The first PcDesc at or after the offset, or 0. Each marks the end of the code it describes. */
static uintptr_t first_record_from(const struct blob *blob, int32_t offset) {
    uintptr_t first = section(blob, vm.nmethod_pcs);
    uintptr_t count = count_records(blob), low = 0, high = count;
    while (low < high) {
        uintptr_t middle = low + (high - low) / 2;
        if ((int32_t)safe_fetch32(first + middle * vm.pc_size + vm.pc_offset) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? first + low * vm.pc_size : 0;
}

struct scope scope_at(const struct blob *blob, uintptr_t pc) {
    uintptr_t record =
        blob->kind == BLOB_METHOD ? first_record_from(blob, offset_in_code(blob, pc) + 1) : 0;
    if (!record)
        return (struct scope){0};
    return (struct scope){
        .data = layout_has(vm.nmethod_scopes_address)
                    ? safe_fetch(blob->start + vm.nmethod_scopes_address)
                    : section(blob, vm.nmethod_scopes_offset),
        .metadata = metadata_of(blob),
        .next = safe_fetch32(record + vm.pc_scope),
    };
}

struct scope_range scope_range(const struct blob *blob, uintptr_t pc) {
    int32_t offset = offset_in_code(blob, pc);
    uintptr_t code = pc - (uintptr_t)(intptr_t)offset;
    uintptr_t record = first_record_from(blob, offset < 0 ? 1 : offset + 1);
    if (!record)
        return (struct scope_range){pc, blob->end};
    /* The first sentinel's offset is -1. */
    int32_t start = (int32_t)safe_fetch32(record - vm.pc_size + vm.pc_offset);
    return (struct scope_range){code + (uintptr_t)(start < 0 ? 0 : start),
                                code + safe_fetch32(record + vm.pc_offset)};
}

struct scope_records scope_records(const struct blob *blob) {
    uintptr_t code = blob->start - (uintptr_t)(intptr_t)offset_in_code(blob, blob->start);
    return (struct scope_records){section(blob, vm.nmethod_pcs), code,
                                  (unsigned)count_records(blob)};
}

struct scope_record scope_record(const struct scope_records *records, unsigned index) {
    uintptr_t record = records->first + index * vm.pc_size;
    return (struct scope_record){
        records->code + (uintptr_t)(intptr_t)(int32_t)safe_fetch32(record + vm.pc_offset),
        safe_fetch32(record + vm.pc_scope)};
}

unsigned scope_record_index(const struct blob *blob, uintptr_t pc) {
    uintptr_t record = first_record_from(blob, offset_in_code(blob, pc) + 1);
    return (unsigned)(record ? (record - section(blob, vm.nmethod_pcs)) / vm.pc_size
                             : count_records(blob));
}

bool scope_is_recorded(const struct blob *blob, uintptr_t pc) {
    int32_t offset = offset_in_code(blob, pc);
    uintptr_t record = blob->kind == BLOB_METHOD ? first_record_from(blob, offset) : 0;
    return record && (int32_t)safe_fetch32(record + vm.pc_offset) == offset;
}

bool scope_next(struct scope *scope, uintptr_t *method, int *bci) {
    if (!scope->next)
        return false;
    uintptr_t at = scope->data + scope->next;
    uint32_t outer = unsigned5_read(&at);
    /* Outer scopes are written first, so this also ends a walk through garbage. */
    scope->next = outer < scope->next ? outer : 0;
    *method =
        safe_fetch(scope->metadata + ((uintptr_t)unsigned5_read(&at) - 1) * sizeof(uintptr_t));
    *bci = (int)unsigned5_read(&at) - 1;
    return true;
}

unsigned scope_depth(struct scope scope) {
    unsigned depth = 0;
    uintptr_t method;
    for (int bci; scope_next(&scope, &method, &bci);)
        depth++;
    return depth;
}
