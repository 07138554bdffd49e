/* libFuzzer's target: any bytes as a class file. What the rewriter writes, it must read again. */
#include "agent/bytecode/rewrite.h"

#include <stdlib.h>

struct counts {
    int32_t first_number;
    enum purpose purpose;
    unsigned asked, refused, malformed;
};

static int32_t choose(void *context, const struct method_view *method) {
    struct counts *counts = context;
    int32_t number = counts->first_number + (int32_t)counts->asked++;
    return method->name.length > 0 && method->name.bytes[method->name.length - 1] == '_' ? -1
                                                                                         : number;
}

static void refuse(void *context, int32_t number, enum refusal why) {
    struct counts *counts = context;
    if (number != counts->first_number + (int32_t)counts->asked - 1)
        abort();
    counts->malformed += why == REFUSAL_MALFORMED;
    counts->refused++;
}

static enum rewritten rewrite(const uint8_t *bytes, size_t size, struct counts *counts,
                              struct buffer *out) {
    struct rewrite_plan plan = {"a/Helper", "count", choose, refuse, counts, counts->purpose};
    struct utf8 name;
    bool named = rewrite_class_name(bytes, size, &name);
    enum rewritten result = rewrite_class(bytes, size, &plan, out);
    if (result == REWRITE_UNREADABLE ? counts->asked > 0 : !named)
        abort();
    return result;
}

static void rewrite_twice(const uint8_t *bytes, size_t size, enum purpose purpose,
                          enum purpose next) {
    /* The low byte of the minor version chooses between sipush and constants. */
    struct counts first = {.first_number = size > 5 ? bytes[5] << 12 : 0, purpose}, second = first;
    second.purpose = next;
    struct buffer once = {0}, twice = {0};
    if (rewrite(bytes, size, &first, &once) == REWRITTEN) {
        if (rewrite(once.data, once.size, &second, &twice) == REWRITE_UNREADABLE ||
            second.asked != first.asked)
            abort();
        /* A bad descriptor or chop frame shows only in a method long enough to need a
         * trampoline, or in one that is timed. */
        if (second.malformed > first.refused && next == purpose && once.size <= INT16_MAX / 2)
            abort();
    }
    buffer_free(&once);
    buffer_free(&twice);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    rewrite_twice(bytes, size, PURPOSE_COUNT, size % 2 ? PURPOSE_COUNT : PURPOSE_TIME);
    rewrite_twice(bytes, size, PURPOSE_TIME, PURPOSE_TIME);
    return 0;
}
