#include "agent/unwind/java_frames.h"

#include "agent/base/fault_guard.h"
#include "agent/hotspot/call_trace.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/scope.h"
#include "common/hash.h"
#include <stdatomic.h>

enum { SITES = 4096, SITE_WORDS = 8192, SEEN_METHODS = 16384, BCI_SHIFT = 64 - FRAME_BCI_BITS };

/* An instruction or a bytecode. The stamp tells it from what comes to the same address later. */
struct site {
    uintptr_t address;
    uint32_t stamp;
    uint16_t first, count; /* In site_words. */
};

/* A physical frame that waits for its methods. */
struct request {
    struct site site;
    struct scope scope;
    uintptr_t method; /* The outermost. */
    int bci;          /* If there is no scope. */
    enum frame_kind kind;
    unsigned index;       /* In `frames`. */
    unsigned trace_index; /* In AsyncGetCallTrace's answer. */
};

struct java_frames {
    struct frames *frames;
    struct position start; /* The first complete Java frame. */
    unsigned java_count, request_count;
    unsigned askable; /* Requests that AsyncGetCallTrace can reach. */
    bool lost_track, has_news;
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

bool java_frames_has_news(const struct java_frames *naming) { return naming->has_news; }

static void forget_sites(struct java_frames *naming) {
    memset(naming->sites, 0, sizeof naming->sites);
    naming->site_word_count = 0;
}

struct java_frames *java_frames_begin(void *memory, struct frames *frames) {
    struct java_frames *naming = memory;
    naming->frames = frames;
    naming->java_count = naming->request_count = naming->askable = 0;
    naming->lost_track = naming->has_news = false;
    naming->trace.frames = (struct call_frame *)(naming->requests + frames->capacity);
    if (naming->generation != generation) {
        naming->generation = generation;
        forget_sites(naming);
    }
    return naming;
}

static struct site *site_of(struct java_frames *naming, uintptr_t address) {
    return &naming->sites[hash_word(0, address) % SITES];
}

static void count_java_frames(struct java_frames *naming, struct position at, unsigned count) {
    if (naming->java_count == 0)
        naming->start = at;
    naming->java_count += count;
}

static bool add_known(struct java_frames *naming, struct position at, struct site wanted) {
    const struct site *site = site_of(naming, wanted.address);
    if (site->address != wanted.address || site->stamp != wanted.stamp)
        return false;
    for (unsigned i = 0; i < site->count; i++)
        frames_add(naming->frames, naming->site_words[site->first + i]);
    count_java_frames(naming, at, site->count);
    return true;
}

bool java_frames_add_known(struct java_frames *naming, const struct blob *blob,
                           struct position at) {
    return add_known(naming, at, (struct site){.address = at.pc, .stamp = code_compile_id(blob)});
}

static void add_request(struct java_frames *naming, struct position at, struct request request) {
    struct frames *frames = naming->frames;
    if (request.site.count > frames->capacity - frames->count) {
        /* The capacity leaves room for one site past the deepest stack that is kept. */
        frames->count = frames->capacity;
        return;
    }
    request.index = frames->count;
    request.trace_index = naming->java_count;
    frames->count += request.site.count;
    count_java_frames(naming, at, request.site.count);
    naming->requests[naming->request_count++] = request;
    naming->lost_track |=
        !method_handle_find(request.method).bits; /* AsyncGetCallTrace could not name it. */
    naming->askable += !naming->lost_track;
}

void java_frames_add_compiled(struct java_frames *naming, const struct blob *blob,
                              struct position at) {
    struct request request = {.site = {.address = at.pc, .stamp = code_compile_id(blob)},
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
    add_request(naming, at, request);
}

void java_frames_add_interpreted(struct java_frames *naming, struct position at, uintptr_t method,
                                 int bci) {
    _Static_assert(ARCH_ADDRESS_BITS + FRAME_BCI_BITS <= 64, "the index goes above the address");
    uint64_t handle = method_handle_find(method).bits;
    struct site site = {.address = method ^ (uint64_t)(uint16_t)bci << BCI_SHIFT,
                        .stamp = (uint32_t)(handle ? handle : method_fingerprint(method)),
                        .count = 1};
    if (!add_known(naming, at, site))
        add_request(
            naming, at,
            (struct request){.site = site, .method = method, .bci = bci, .kind = KIND_INTERPRETED});
}

static uint64_t decoded_frame(enum frame_kind kind, uintptr_t method, int bci) {
    struct method_handle handle = method_handle_find_or_alias(method);
    return handle.bits ? frame_java(kind, handle, bci)
                       : frame_java_by_address(kind, method, method_fingerprint(method));
}

static void note_method(struct java_frames *naming, uint64_t frame) {
    uint64_t hash = hash_word(naming->generation, frame_method_key(frame));
    _Atomic uint32_t *seen = &seen_methods[hash % SEEN_METHODS];
    if (atomic_load_explicit(seen, memory_order_relaxed) != hash >> 32) {
        atomic_store_explicit(seen, hash >> 32, memory_order_relaxed);
        naming->has_news |= !frame_has_handle(frame) ||
                            !method_is_lasting(method_handle_resolve(frame_handle(frame)));
    }
}

void java_frames_add_partial(struct java_frames *naming, enum frame_kind kind, uintptr_t method) {
    uint64_t frame = decoded_frame(kind, method, -1);
    note_method(naming, frame);
    frames_add(naming->frames, frame);
    naming->lost_track |= naming->java_count > 0;
}

unsigned java_frames_count(const struct java_frames *naming) { return naming->frames->count; }

void java_frames_rewind(struct java_frames *naming, unsigned count) {
    naming->frames->count = count;
    while (naming->request_count > 0 && naming->requests[naming->request_count - 1].index >= count)
        naming->request_count--;
    if (naming->askable > naming->request_count)
        naming->askable = naming->request_count;
}

void java_frames_lose_track(struct java_frames *naming) { naming->lost_track = true; }

static void call_jvm(void *arg) {
    struct java_frames *naming = arg;
    call_trace_take(&naming->trace, naming->trace_depth, &naming->context);
}

/* It starts from the first frame that the walk found sound, and goes no deeper than needed. */
static void ask_jvm(struct java_frames *naming, uintptr_t thread, const ucontext_t *context) {
    const struct request *last = &naming->requests[naming->askable - 1];
    naming->context.uc_mcontext = context->uc_mcontext;
    arch_set_position(&naming->context, naming->start);
    naming->trace.jni = java_thread_jni(thread);
    naming->trace_depth = (int)(last->trace_index + last->site.count);
    if (!fault_guard_run(call_jvm, naming))
        naming->trace.count = 0;
}

static bool take_answer(struct java_frames *naming, const struct request *request) {
    unsigned count = request->site.count;
    if (naming->trace.count < (int)(request->trace_index + count))
        return false;
    const struct call_frame *answer = naming->trace.frames + request->trace_index;
    if (call_frame_method(&answer[count - 1]).bits != method_handle_find(request->method).bits)
        return false;
    struct scope scope = request->scope;
    for (unsigned i = 0; i < count; i++) {
        uintptr_t method = request->method;
        int bci = request->bci;
        struct method_handle handle = call_frame_method(&answer[i]);
        /* Below a stub it can take the scope after the call for the call's own. */
        if (!handle.bits || (scope_next(&scope, &method, &bci) && count > 1 &&
                             method_handle_resolve(handle) != method))
            return false;
        naming->frames->words[request->index + i] =
            frame_java(i + 1 < count ? KIND_INLINED : request->kind, handle, bci);
    }
    return true;
}

static void decode(struct java_frames *naming, const struct request *request) {
    struct scope scope = request->scope;
    for (unsigned i = 0; i < request->site.count; i++) {
        uintptr_t method = request->method;
        int bci = request->bci;
        scope_next(&scope, &method, &bci);
        naming->frames->words[request->index + i] =
            decoded_frame(i + 1 < request->site.count ? KIND_INLINED : request->kind, method, bci);
    }
}

static void remember(struct java_frames *naming, const struct request *request) {
    if (naming->site_word_count + request->site.count > SITE_WORDS)
        forget_sites(naming);
    struct site *site = site_of(naming, request->site.address);
    *site = request->site;
    site->first = (uint16_t)naming->site_word_count;
    for (unsigned i = 0; i < site->count; i++) {
        uint64_t frame = naming->frames->words[request->index + i];
        naming->site_words[naming->site_word_count++] = frame;
        note_method(naming, frame);
    }
}

enum health_field java_frames_finish(struct java_frames *naming, uintptr_t thread,
                                     const ucontext_t *context) {
    if (naming->request_count == 0)
        return naming->java_count ? HEALTH_walkedFromCache : HEALTH_walkedNative;
    naming->trace.count = 0;
    if (thread && context && naming->askable && java_thread_jni(thread))
        ask_jvm(naming, thread, context);
    bool answered = true;
    for (unsigned i = 0; i < naming->request_count; i++) {
        const struct request *request = &naming->requests[i];
        answered = answered && i < naming->askable && take_answer(naming, request);
        if (!answered)
            decode(naming, request);
        remember(naming, request);
    }
    if (!answered || !context)
        return HEALTH_walkedDecoded;
    return naming->start.sp == arch_position(context).sp ? HEALTH_walkedDirectly
                                                         : HEALTH_walkedSteppedOut;
}
