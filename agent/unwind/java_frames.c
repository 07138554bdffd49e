#include "agent/unwind/java_frames.h"

#include "agent/base/fault_guard.h"
#include "agent/hotspot/call_trace.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/scope.h"
#include "common/hash.h"
#include <stdatomic.h>

enum { SITES = 4096, SITE_WORDS = 8192, SEEN_METHODS = 16384, BCI_SHIFT = 64 - FRAME_BCI_BITS };

/* An entry in the cache of sites. A site is an instruction of compiled code, or a bytecode. The
 * version tells it from different code that has the same address later. */
struct site {
    uintptr_t address;
    uint32_t version;
    uint16_t first, count; /* The site's frames, in site_words. */
};

/* A physical frame that is not in the cache, and whose methods java_frames_finish must find. */
struct request {
    struct site site;
    struct scope scope;
    uintptr_t method; /* The outermost Method. */
    int bci;          /* Used if there is no scope. */
    enum frame_kind kind;
    unsigned index;       /* Of its first frame in `frames`. */
    unsigned trace_index; /* The same in AsyncGetCallTrace's result. */
};

struct java_frames {
    struct frames *frames;
    struct position start; /* The first complete Java frame. */
    unsigned java_count, request_count;
    unsigned traceable; /* How many of the first requests AsyncGetCallTrace can reach. */
    bool must_decode, has_new_method;
    ucontext_t context;
    struct call_trace trace;
    int trace_depth;

    unsigned generation, site_word_count;
    struct site sites[SITES];
    uint64_t site_words[SITE_WORDS];
    struct request requests[];
};

static atomic_uint generation;
static _Atomic uint32_t seen_methods[SEEN_METHODS];

size_t java_frames_size(unsigned capacity) {
    return sizeof(struct java_frames) +
           capacity * (sizeof(struct request) + sizeof(struct call_frame));
}

void java_frames_forget(void) { generation++; }

bool java_frames_has_new_method(const struct java_frames *java) { return java->has_new_method; }

static void clear_site_cache(struct java_frames *java) {
    memset(java->sites, 0, sizeof java->sites);
    java->site_word_count = 0;
}

struct java_frames *java_frames_begin(void *memory, struct frames *frames) {
    struct java_frames *java = memory;
    java->frames = frames;
    java->java_count = java->request_count = java->traceable = 0;
    java->must_decode = java->has_new_method = false;
    java->trace.frames = (struct call_frame *)(java->requests + frames->capacity);
    if (java->generation != generation) {
        java->generation = generation;
        clear_site_cache(java);
    }
    return java;
}

static struct site *site_of(struct java_frames *java, uintptr_t address) {
    return &java->sites[hash_word(0, address) % SITES];
}

static void count_java_frames(struct java_frames *java, struct position at, unsigned count) {
    if (java->java_count == 0)
        java->start = at;
    java->java_count += count;
}

static bool add_cached(struct java_frames *java, struct position at, struct site wanted) {
    const struct site *site = site_of(java, wanted.address);
    if (site->address != wanted.address || site->version != wanted.version)
        return false;
    for (unsigned i = 0; i < site->count; i++)
        frames_add(java->frames, java->site_words[site->first + i]);
    count_java_frames(java, at, site->count);
    return true;
}

bool java_frames_add_cached(struct java_frames *java, const struct blob *blob, struct position at) {
    return add_cached(java, at, (struct site){.address = at.pc, .version = code_compile_id(blob)});
}

static void add_request(struct java_frames *java, struct position at, struct request request) {
    struct frames *frames = java->frames;
    if (request.site.count > frames->capacity - frames->count) {
        /* The capacity leaves room for one site past the deepest stack that is kept. */
        frames->count = frames->capacity;
        return;
    }
    request.index = frames->count;
    request.trace_index = java->java_count;
    frames->count += request.site.count;
    count_java_frames(java, at, request.site.count);
    java->requests[java->request_count++] = request;
    java->must_decode |=
        !method_handle_find(request.method).bits; /* AsyncGetCallTrace cannot name it. */
    java->traceable += !java->must_decode;
}

void java_frames_add_compiled(struct java_frames *java, const struct blob *blob,
                              struct position at) {
    struct request request = {.site = {.address = at.pc, .version = code_compile_id(blob)},
                              .scope = scope_at(blob, at.pc),
                              .method = code_method(blob),
                              .bci = -1,
                              .kind = code_is_c1(blob) ? KIND_C1 : KIND_C2};
    struct scope scope = request.scope;
    uintptr_t outermost = 0;
    int bci;
    while (request.site.count < MAX_INLINED && scope_next(&scope, &outermost, &bci))
        request.site.count++;
    if (outermost != request.method) {
        request.scope.next = 0;
        request.site.count = 1;
    }
    add_request(java, at, request);
}

void java_frames_add_interpreted(struct java_frames *java, struct position at, uintptr_t method,
                                 int bci) {
    _Static_assert(ARCH_ADDRESS_BITS + FRAME_BCI_BITS <= 64, "the index goes above the address");
    uint64_t handle = method_handle_find(method).bits;
    struct site site = {.address = method ^ (uint64_t)(uint16_t)bci << BCI_SHIFT,
                        .version = (uint32_t)(handle ? handle : method_fingerprint(method)),
                        .count = 1};
    if (!add_cached(java, at, site))
        add_request(
            java, at,
            (struct request){.site = site, .method = method, .bci = bci, .kind = KIND_INTERPRETED});
}

static uint64_t decoded_frame(enum frame_kind kind, uintptr_t method, int bci) {
    struct method_handle handle = method_handle_find_or_alias(method);
    return handle.bits ? frame_java(kind, handle, bci)
                       : frame_java_by_address(kind, method, method_fingerprint(method));
}

/* Sets has_new_method the first time that any walker sees a method which can be unloaded. The
 * shared table is only a hint, so races do no harm. */
static void note_method(struct java_frames *java, uint64_t frame) {
    uint64_t hash = hash_word(java->generation, frame_method_key(frame));
    _Atomic uint32_t *seen = &seen_methods[hash % SEEN_METHODS];
    if (atomic_load_explicit(seen, memory_order_relaxed) != hash >> 32) {
        atomic_store_explicit(seen, hash >> 32, memory_order_relaxed);
        java->has_new_method |= !frame_has_handle(frame) ||
                                !method_is_permanent(method_handle_resolve(frame_handle(frame)));
    }
}

static void add_decoded(struct java_frames *java, enum frame_kind kind, uintptr_t method, int bci) {
    uint64_t frame = decoded_frame(kind, method, bci);
    note_method(java, frame);
    frames_add(java->frames, frame);
    java->must_decode |= java->java_count > 0;
}

void java_frames_add_partial(struct java_frames *java, enum frame_kind kind, uintptr_t method) {
    add_decoded(java, kind, method, -1);
}

void java_frames_add_outer(struct java_frames *java, const struct blob *blob, uintptr_t pc,
                           unsigned skipped) {
    enum frame_kind kind = code_is_c1(blob) ? KIND_C1 : KIND_C2;
    struct scope scope = scope_at(blob, pc);
    uintptr_t method;
    int bci;
    for (unsigned i = 0; i < MAX_INLINED && scope_next(&scope, &method, &bci); i++)
        if (i >= skipped)
            add_decoded(java, scope.next ? KIND_INLINED : kind, method, bci);
}

unsigned java_frames_count(const struct java_frames *java) { return java->frames->count; }

void java_frames_rewind(struct java_frames *java, unsigned count) {
    java->frames->count = count;
    while (java->request_count > 0 && java->requests[java->request_count - 1].index >= count)
        java->request_count--;
    if (java->traceable > java->request_count)
        java->traceable = java->request_count;
}

void java_frames_decode_rest(struct java_frames *java) { java->must_decode = true; }

static void call_jvm(void *arg) {
    struct java_frames *java = arg;
    call_trace_take(&java->trace, java->trace_depth, &java->context);
}

/* AsyncGetCallTrace starts from the first complete Java frame, and goes no deeper than needed. */
static void take_call_trace(struct java_frames *java, uintptr_t thread, const ucontext_t *context) {
    const struct request *last = &java->requests[java->traceable - 1];
    java->context.uc_mcontext = context->uc_mcontext;
    arch_set_position(&java->context, java->start);
    java->trace.jni = java_thread_jni(thread);
    java->trace_depth = (int)(last->trace_index + last->site.count);
    if (!fault_guard_run(call_jvm, java))
        java->trace.count = 0;
}

/* Compiled code takes a synchronized method's monitor at the index -1, and the interpreter at 0.
 * Both must give 0, or the waits for that monitor would have two sites. Elsewhere than in the
 * innermost scope, -1 means that the index is unknown. */
static int index_of(const struct request *request, unsigned depth, uintptr_t method, int bci) {
    bool is_entry = bci < 0 && depth == 0 && request->scope.next &&
                    method_names(method).modifiers & METHOD_SYNCHRONIZED;
    return is_entry ? 0 : bci;
}

/* Fills in the request's frames from AsyncGetCallTrace's result. Returns false if they do not
 * fit. */
static bool use_call_trace(struct java_frames *java, const struct request *request) {
    unsigned count = request->site.count;
    if (java->trace.count < (int)(request->trace_index + count))
        return false;
    const struct call_frame *traced = java->trace.frames + request->trace_index;
    if (call_frame_method(&traced[count - 1]).bits != method_handle_find(request->method).bits)
        return false;
    struct scope scope = request->scope;
    for (unsigned i = 0; i < count; i++) {
        uintptr_t method = request->method;
        int bci = request->bci;
        struct method_handle handle = call_frame_method(&traced[i]);
        /* Beneath a stub, AsyncGetCallTrace can mistake the scope after the call for the call's. */
        if (!handle.bits || (scope_next(&scope, &method, &bci) && count > 1 &&
                             !method_handle_is_of(handle, method)))
            return false;
        bci = index_of(request, i, method, bci);
        java->frames->words[request->index + i] =
            frame_java(i + 1 < count ? KIND_INLINED : request->kind, handle, bci);
    }
    return true;
}

static void decode(struct java_frames *java, const struct request *request) {
    struct scope scope = request->scope;
    for (unsigned i = 0; i < request->site.count; i++) {
        uintptr_t method = request->method;
        int bci = request->bci;
        scope_next(&scope, &method, &bci);
        bci = index_of(request, i, method, bci);
        java->frames->words[request->index + i] =
            decoded_frame(i + 1 < request->site.count ? KIND_INLINED : request->kind, method, bci);
    }
}

static void cache_site(struct java_frames *java, const struct request *request) {
    if (java->site_word_count + request->site.count > SITE_WORDS)
        clear_site_cache(java);
    struct site *site = site_of(java, request->site.address);
    *site = request->site;
    site->first = (uint16_t)java->site_word_count;
    for (unsigned i = 0; i < site->count; i++) {
        uint64_t frame = java->frames->words[request->index + i];
        java->site_words[java->site_word_count++] = frame;
        note_method(java, frame);
    }
}

enum health_field java_frames_finish(struct java_frames *java, uintptr_t thread,
                                     const ucontext_t *context) {
    if (java->request_count == 0)
        return java->java_count ? HEALTH_walkedFromCache : HEALTH_walkedNative;
    java->trace.count = 0;
    if (thread && context && java->traceable && java_thread_jni(thread))
        take_call_trace(java, thread, context);
    bool is_traced = true;
    for (unsigned i = 0; i < java->request_count; i++) {
        const struct request *request = &java->requests[i];
        is_traced = is_traced && i < java->traceable && use_call_trace(java, request);
        if (!is_traced)
            decode(java, request);
        cache_site(java, request);
    }
    if (!is_traced || !context)
        return HEALTH_walkedDecoded;
    return java->start.sp == arch_position(context).sp ? HEALTH_walkedDirectly
                                                       : HEALTH_walkedSteppedOut;
}
