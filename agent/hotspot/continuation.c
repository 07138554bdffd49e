#include "agent/hotspot/continuation.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_guard.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/unsigned5.h"
#include "agent/hotspot/virtual_fields.h"
#include "agent/hotspot/virtual_thread.h"
#include <stdatomic.h>
#include <string.h>

enum { WORD = sizeof(uintptr_t), ENTRY_STEPS = 64, ENTRY_BYTES = 1024, LATIN1 = 0 };
enum { LONGEST_HOLDER = 96 /* Longer than the name of any class that is inspected. */ };

/* The newest frame's return address and frame pointer lie below a chunk's sp. */
enum { LINK_BYTES = -ARCH_LINK_SLOT };

/* What has been found out so far, line by line: two lines of offsets of Java fields, Methods, and
 * offsets in the JVM's own structures. Each is 0 until it is known. */
static struct {
    _Atomic uintptr_t thread_id, thread_name, thread_continuation, string_value, string_coder;
    _Atomic uintptr_t tail, parent, size, sp, bottom, argument_size;
    _Atomic uintptr_t enter, enter_special, yield;
    _Atomic uintptr_t chunk_stack, chunk_lock_count, thread_entry, entry_parent;
} known;

#define THREAD "java/lang/Thread"
#define STRING "java/lang/String"
#define CONTINUATION "jdk/internal/vm/Continuation"
#define CHUNK "jdk/internal/vm/StackChunk"

static const struct member {
    const char *holder, *name;
    _Atomic uintptr_t *value;
    bool is_method;
} members[] = {
    {THREAD, "tid", &known.thread_id, false},
    {THREAD, "name", &known.thread_name, false},
    {THREAD, "cont", &known.thread_continuation, false},
    {STRING, "value", &known.string_value, false},
    {STRING, "coder", &known.string_coder, false},
    {CONTINUATION, "tail", &known.tail, false},
    {CONTINUATION, "enter", &known.enter, true},
    {CONTINUATION, "enterSpecial", &known.enter_special, true},
    {CONTINUATION, "doYield", &known.yield, true},
    {CHUNK, "parent", &known.parent, false},
    {CHUNK, "size", &known.size, false},
    {CHUNK, "sp", &known.sp, false},
    {CHUNK, "bottom", &known.bottom, false},         /* From JDK 23. */
    {CHUNK, "argsize", &known.argument_size, false}, /* Before JDK 23. */
};

static uintptr_t find_method(const struct method_handle *methods, int count, const char *wanted) {
    for (int i = 0; i < count; i++) {
        char name[32];
        uintptr_t method = method_handle_resolve(methods[i]);
        if (method_symbol_text(method_names(method).name, name, sizeof name) &&
            !strcmp(name, wanted))
            return method;
    }
    return 0;
}

/* JVMTI hides the fields that the JVM adds to a class. They come last in its description of the
 * fields, an array of bytes (oops/fieldInfo.hpp). */
static uintptr_t offset_of_injected_field(uintptr_t class, uint32_t index) {
    enum { HAS_INITIALIZER = 1, IS_GENERIC = 4, IS_CONTENDED = 16, MOST_FIELDS = 32 };
    uintptr_t at = safe_fetch(class + vm.class_fields) + sizeof(int32_t), offset = 0;
    uint32_t declared = unsigned5_read(&at), injected = unsigned5_read(&at);
    for (uint32_t i = 0; index < injected && i <= declared + index && i < MOST_FIELDS; i++) {
        unsigned5_read(&at); /* The name, */
        unsigned5_read(&at); /* and the signature. */
        offset = unsigned5_read(&at);
        unsigned5_read(&at); /* The modifiers. */
        uint32_t optional = unsigned5_read(&at) & (HAS_INITIALIZER | IS_GENERIC | IS_CONTENDED);
        for (; optional; optional &= optional - 1)
            unsigned5_read(&at);
    }
    return offset;
}

void continuation_inspect_class(jclass type, const struct method_handle *methods, int count) {
    char holder[LONGEST_HOLDER];
    uintptr_t method = layout_has(vm.thread_virtual) && features_has(FEATURE_OBJECTS)
                           ? method_handle_resolve(methods[0])
                           : 0;
    if (!method || !method_symbol_text(method_names(method).holder, holder, sizeof holder))
        return;
    uintptr_t class = method_holder(method);
    virtual_thread_inspect(type, holder, class);
    virtual_fields_inspect(type, holder, class);
    for (const struct member *member = members; member < members + sizeof members / sizeof *members;
         member++)
        if (!*member->value && strcmp(holder, member->holder) == 0)
            *member->value = member->is_method ? find_method(methods, count, member->name)
                                               : virtual_fields_find(type, class, member->name);
    /* From the JDK on that lets a thread unmount with a monitor
     * (runtime/continuationJavaClasses.hpp). */
    enum { LOCK_STACK_SIZE_FIELD = 4 };
    if (strcmp(holder, CHUNK) == 0 && LAYOUT_HAS_ALL(vm.thread_current_id, vm.class_fields))
        known.chunk_lock_count = offset_of_injected_field(class, LOCK_STACK_SIZE_FIELD);
    /* A chunk's frames follow its fields. The layout helper is the size of those, plus a flag
     * bit. */
    if (!known.chunk_stack && strcmp(holder, CHUNK) == 0)
        known.chunk_stack = safe_fetch32(class + vm.class_layout) & ~(WORD - 1U);
}

static void read_name(struct heap_reader *heap, uintptr_t string, struct virtual_thread *out) {
    uint32_t length;
    uintptr_t bytes = heap_bytes(heap_field(heap, string, known.string_value), &length);
    unsigned width = length && safe_fetch8(string + known.string_coder) != LATIN1 ? 2 : 1;
    out->name_length = length / width < VIRTUAL_NAME_LENGTH ? length / width : VIRTUAL_NAME_LENGTH;
    for (uintptr_t i = 0; i < out->name_length; i++)
        out->name[i] = width == 1 ? safe_fetch8(bytes + i) : safe_fetch16(bytes + 2 * i);
}

void continuation_read_identity(struct heap_reader *heap, uintptr_t thread,
                                struct virtual_thread *out) {
    out->id = (int64_t)safe_fetch(thread + known.thread_id);
    read_name(heap, heap_field(heap, thread, known.thread_name), out);
}

static void read_mounted(struct heap_reader *heap, uintptr_t thread, struct virtual_thread *out) {
    uintptr_t mounted = heap_root(heap, thread + vm.thread_virtual);
    uintptr_t carrier = heap_root(heap, thread + vm.thread_object);
    out->id = 0;
    if (heap_is_object(mounted) && heap_is_object(carrier) && mounted != carrier)
        continuation_read_identity(heap, mounted, out);
}

/* Compares the two references as they are stored, and so reads nothing that a collection frees. */
static bool may_have_mounted(uintptr_t thread) {
    return thread && known.enter && known.thread_id && known.string_coder &&
           safe_fetch(safe_fetch(thread + vm.thread_virtual)) !=
               safe_fetch(safe_fetch(thread + vm.thread_object));
}

void continuation_read_current(uintptr_t thread, struct virtual_thread *out) {
    if (may_have_mounted(thread)) {
        fault_guard_install();
        continuation_read_mounted(thread, out);
    }
}

bool continuation_begin_reading(struct continuation_reader *reader, uintptr_t thread) {
    reader->thread = thread;
    reader->continuation = 0;
    reader->copy = NULL;
    return heap_begin(&reader->heap) ||
           (reader->copy = pause_copies_find(thread, &reader->version)) != NULL;
}

bool continuation_is_reading_valid(struct continuation_reader *reader) {
    return reader->copy ? pause_copies_are_valid(reader->version) : heap_is_valid(&reader->heap);
}

void continuation_read_mounted(uintptr_t thread, struct virtual_thread *out) {
    if (!may_have_mounted(thread))
        return;
    if (heap_is_closed_in_pauses())
        pause_copies_want(thread);
    struct continuation_reader reader;
    for (int i = 0; i < HEAP_ATTEMPTS && continuation_begin_reading(&reader, thread); i++) {
        if (reader.copy)
            safe_fetch_bytes(out, (uintptr_t)&reader.copy->mounted, sizeof *out);
        else
            read_mounted(&reader.heap, thread, out);
        if (continuation_is_reading_valid(&reader))
            return;
    }
    out->id = 0;
}

bool continuation_is_stub(const struct blob *blob) {
    static const char prefix[] = "StubRoutines (continuation";
    char name[sizeof prefix - 1];
    return known.enter && blob->kind == BLOB_STUB &&
           safe_fetch_bytes(name, code_name(blob), sizeof name) &&
           memcmp(name, prefix, sizeof name) == 0;
}

bool continuation_is_yield(uintptr_t method) { return method == known.yield; }

bool continuation_is_root(uintptr_t method) { return method && method == known.enter; }

uintptr_t continuation_root_method(void) { return known.enter; }

uintptr_t continuation_entry_method(void) { return known.enter_special; }

bool continuation_is_entry(uintptr_t pc) {
    struct blob blob;
    return code_find(pc, &blob) && blob.kind == BLOB_NATIVE_METHOD &&
           code_method(&blob) == known.enter_special;
}

/* Where the emulated code has stored a value, or 0. */
static uintptr_t address_of_store(const struct emulator *cpu, uintptr_t value) {
    for (unsigned i = 0; value && i < cpu->store_count; i++)
        if (cpu->stores[i].value == value)
            return cpu->stores[i].address;
    return 0;
}

/* The JVM's tables say neither where a JavaThread keeps its ContinuationEntry nor where an entry
 * keeps its parent. So this emulates the start of enterSpecial, which copies the first to the
 * second, and then stores its sp as the thread's new entry. */
static void find_entry_offsets(uintptr_t thread, uintptr_t code, struct emulator *cpu) {
    uintptr_t top = UINTPTR_MAX / 2 + 1; /* A made-up sp, unlike any real value. */
    *cpu = (struct emulator){.stack_low = top - ENTRY_BYTES,
                             .stack_high = top,
                             .thread_low = thread,
                             .thread_high = thread + vm.thread_size};
    cpu->registers[ARCH_PC] = code;
    cpu->registers[ARCH_THREAD] = thread;
    cpu->registers[ARCH_SP] = top;
    for (int i = 0; i < ENTRY_STEPS && emulator_step(cpu) == STEP_PLAIN; i++) {
        uintptr_t entry = address_of_store(cpu, cpu->registers[ARCH_SP]);
        uintptr_t parent = entry ? address_of_store(cpu, safe_fetch(entry)) : 0;
        if (parent) {
            known.entry_parent = parent - cpu->registers[ARCH_SP];
            known.thread_entry = entry - thread;
            return;
        }
    }
}

bool continuation_entry(uintptr_t thread, struct emulator *scratch, struct position *entry) {
    if (!thread || !known.enter_special)
        return false;
    uintptr_t code = safe_fetch(known.enter_special + vm.method_entry);
    if (!known.thread_entry)
        find_entry_offsets(thread, code, scratch);
    *entry = (struct position){code + 1,
                               known.thread_entry ? safe_fetch(thread + known.thread_entry) : 0, 0};
    return entry->sp && !safe_fetch(entry->sp + known.entry_parent);
}

static struct chunk read_chunk(uintptr_t object) {
    if (!heap_is_object(object) || !known.chunk_stack || !features_has(FEATURE_CHUNKS))
        return (struct chunk){.object = object ? HEAP_UNKNOWN : 0};
    uintptr_t stack = object + known.chunk_stack;
    uintptr_t bottom = known.bottom ? safe_fetch32(object + known.bottom)
                                    : safe_fetch32(object + known.size) -
                                          safe_fetch32(object + known.argument_size);
    return (struct chunk){object, stack + (uintptr_t)safe_fetch32(object + known.sp) * WORD,
                          stack + bottom * WORD};
}

/* The lock stack lies at the start of the newest chunk. Its references are plain addresses until a
 * collection meets the chunk, and then have the form of any field. */
bool continuation_has_on_lock_stack(struct heap_reader heap, uintptr_t continuation,
                                    uintptr_t object) {
    uintptr_t chunk = known.chunk_lock_count && features_has(FEATURE_MONITORS)
                          ? heap_field(&heap, continuation, known.tail)
                          : 0;
    unsigned count = heap_is_object(chunk) ? safe_fetch8(chunk + known.chunk_lock_count) : 0;
    for (uintptr_t slot = known.chunk_stack; count > 0; count--, slot += WORD)
        if (safe_fetch(chunk + slot) == object || heap_field(&heap, chunk, slot) == object)
            return true;
    return false;
}

static struct chunk read_chunk_copy(uintptr_t copy) {
    uintptr_t size = safe_fetch(copy), words = copy + sizeof(struct chunk_copy);
    return size ? (struct chunk){copy, words + LINK_BYTES, words + size} : (struct chunk){0};
}

struct chunk continuation_first_chunk(struct continuation_reader *reader) {
    struct heap_reader *heap = &reader->heap;
    if (reader->copy) {
        uintptr_t first = safe_fetch((uintptr_t)&reader->copy->chunks);
        return first ? read_chunk_copy(first) : (struct chunk){.object = HEAP_UNKNOWN};
    }
    if (reader->continuation)
        return read_chunk(heap_field(heap, reader->continuation, known.tail));
    uintptr_t carrier =
        known.thread_continuation ? heap_root(heap, reader->thread + vm.thread_object) : 0;
    return read_chunk(
        heap_field(heap, heap_field(heap, carrier, known.thread_continuation), known.tail));
}

struct chunk continuation_next_chunk(struct continuation_reader *reader, struct chunk chunk) {
    return reader->copy ? read_chunk_copy(chunk.end)
                        : read_chunk(heap_field(&reader->heap, chunk.object, known.parent));
}

void continuation_prefetch(struct heap_reader *heap, uintptr_t *continuations, unsigned count) {
    enum { CACHE_LINE = 64, MOST_BYTES = 32 * CACHE_LINE };
    for (unsigned i = 0; i < count; i++) {
        continuations[i] = heap_field(heap, continuations[i], known.tail);
        __builtin_prefetch((const void *)(continuations[i] + known.sp));
        __builtin_prefetch((const void *)(continuations[i] + known.chunk_stack));
    }
    for (unsigned i = 0; i < count; i++) {
        struct chunk chunk = read_chunk(continuations[i]);
        for (uintptr_t at = chunk.sp; at < chunk.end && at < chunk.sp + MOST_BYTES;
             at += CACHE_LINE)
            __builtin_prefetch((const void *)at);
    }
}

/* Returns the first copy, or NULL on failure. */
static const struct chunk_copy *copy_chunks(struct continuation_reader *reader) {
    const struct chunk_copy *first = NULL;
    struct chunk chunk = continuation_first_chunk(reader);
    for (; heap_is_object(chunk.object); chunk = continuation_next_chunk(reader, chunk)) {
        size_t size = chunk.sp < chunk.end ? chunk.end - chunk.sp : 0;
        const struct chunk_copy *copy =
            pause_copies_add_chunk(chunk.sp - LINK_BYTES, LINK_BYTES + size);
        if (!copy)
            return NULL;
        first = first ? first : copy;
    }
    const struct chunk_copy *end = chunk.object ? NULL : pause_copies_add_chunk(0, 0);
    return end && first ? first : end;
}

/* Nothing has moved yet, even if the JVM has already declared the pause. */
static void fill_copy(uintptr_t thread, struct pause_copy *copy) {
    struct continuation_reader reader = {.thread = thread};
    heap_begin(&reader.heap);
    read_mounted(&reader.heap, thread, &copy->mounted);
    if (copy->mounted.id)
        copy->chunks = copy_chunks(&reader);
}

void continuation_copy_before_pause(void) { pause_copies_begin(fill_copy); }
