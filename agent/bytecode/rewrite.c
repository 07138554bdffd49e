#include "agent/bytecode/rewrite.h"

#include "agent/bytecode/annotations.h"
#include "agent/bytecode/code_attribute.h"
#include "agent/bytecode/timing.h"

struct job {
    const struct rewrite_plan *plan;
    struct classfile file;
    struct new_constants constants;
    unsigned helper;      /* The index of the helper's Methodref, or 0 until a method is chosen. */
    struct timing timing; /* Likewise. */
    /* The new file after the constant pool, as far as the old file's `copied`. */
    struct buffer rest;
    const uint8_t *copied;
    struct buffer memory;
    bool names_helper, out_of_memory;
};

static void rewrite_method(struct job *job, const struct member *method, int32_t number) {
    const struct rewrite_plan *plan = job->plan;
    if (method->access & ACCESS_NATIVE) {
        plan->refuse(plan->context, number, REFUSAL_NATIVE);
        return;
    }
    bool times = plan->purpose == PURPOSE_TIME;
    if (times && !job->timing.begin)
        job->timing = timing_add_constants(&job->constants, plan->helper_class);
    if (!times && !job->helper)
        job->helper =
            new_constants_method(&job->constants, plan->helper_class, plan->helper_method, "(I)V");
    size_t rest_size = job->rest.size, new_constants_size = job->constants.bytes.size;
    unsigned constant_count = job->constants.count;

    /* The copy includes the attribute's old length, which is patched below. */
    if (method->code.at)
        put_span(&job->rest, job->copied, method->code.at);
    size_t start = job->rest.size;
    struct body body = {.file = &job->file,
                        .constants = &job->constants,
                        .method = method,
                        .timing = times ? &job->timing : NULL,
                        .memory = job->memory};
    bool done = code_attribute_rewrite(&body, job->helper, (uint32_t)number, &job->rest);
    job->memory = body.memory;
    buffer_free(&body.frames);
    job->out_of_memory = body.out_of_memory || job->rest.failed || job->constants.bytes.failed;
    if (job->out_of_memory)
        return;
    if (done) {
        patch_number(&job->rest, start - 4, 4, job->rest.size - start);
        job->copied = method->code.end;
    } else {
        job->rest.size = rest_size;
        job->constants.bytes.size = new_constants_size;
        job->constants.count = constant_count;
        plan->refuse(plan->context, number, body.why);
    }
}

static bool calls_helper(const struct job *job, const struct member *method) {
    return job->names_helper &&
           classfile_calls(&job->file, method->code, job->plan->helper_class, job->plan->purpose);
}

static enum rewritten rewrite_methods(struct job *job) {
    struct cursor in = job->file.methods;
    job->constants.count = job->file.constant_count;
    job->copied = job->file.constants_end;
    for (unsigned left = job->file.method_count; left > 0; left--) {
        struct member method = classfile_member(&job->file, &in);
        if (method.access & ACCESS_ABSTRACT)
            continue;
        struct method_view view = {method.name, method.descriptor, method.access,
                                   annotations_mark_intrinsic(&job->file, &method),
                                   calls_helper(job, &method)};
        int32_t number = job->plan->choose(job->plan->context, &view);
        if (number >= 0)
            rewrite_method(job, &method, number);
        if (job->out_of_memory)
            return REWRITE_NO_MEMORY;
    }
    return job->rest.size > 0 ? REWRITTEN : REWRITE_UNCHANGED;
}

static enum rewritten assemble(const struct job *job, const uint8_t *bytes, size_t size,
                               struct buffer *out) {
    size_t head = (size_t)(job->file.constants_end - bytes);
    size_t tail = (size_t)(bytes + size - job->copied);
    if (!buffer_reserve(out, head + job->constants.bytes.size + job->rest.size + tail))
        return REWRITE_NO_MEMORY;
    buffer_append(out, bytes, head);
    patch_number(out, CONSTANT_COUNT_OFFSET, 2, job->constants.count);
    buffer_append(out, job->constants.bytes.data, job->constants.bytes.size);
    buffer_append(out, job->rest.data, job->rest.size);
    buffer_append(out, job->copied, tail);
    return REWRITTEN;
}

enum rewritten rewrite_class(const uint8_t *bytes, size_t size, const struct rewrite_plan *plan,
                             struct buffer *out) {
    struct job job = {.plan = plan};
    job.names_helper = size && memmem(bytes, size, plan->helper_class, strlen(plan->helper_class));
    buffer_clear(out);
    enum rewritten result = classfile_open(&job.file, bytes, size);
    if (result == REWRITE_UNCHANGED)
        result = rewrite_methods(&job);
    if (result == REWRITTEN)
        result = assemble(&job, bytes, size, out);
    buffer_free(&job.memory);
    buffer_free(&job.rest);
    buffer_free(&job.constants.bytes);
    classfile_close(&job.file);
    return result;
}
