/* libFuzzer's target: any bytes as a class file. What the rewriter writes, it must read again. */
#include "agent/bytecode/rewrite.h"

#include <stdlib.h>

struct counts {
    int32_t first_number;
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
    struct rewrite_plan plan = {"a/Helper", "count", choose, refuse, counts};
    struct utf8 name;
    bool named = rewrite_class_name(bytes, size, &name);
    enum rewritten result = rewrite_class(bytes, size, &plan, out);
    if (result == REWRITE_UNREADABLE ? counts->asked > 0 : !named)
        abort();
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    /* The low byte of the minor version chooses between sipush and constants. */
    struct counts first = {.first_number = size > 5 ? bytes[5] << 12 : 0}, second = first;
    struct buffer once = {0}, twice = {0};
    if (rewrite(bytes, size, &first, &once) == REWRITTEN) {
        if (rewrite(once.data, once.size, &second, &twice) == REWRITE_UNREADABLE ||
            second.asked != first.asked)
            abort();
        /* A bad descriptor or chop frame shows only in a method long enough to need a
         * trampoline. */
        if (second.malformed > first.refused && once.size <= INT16_MAX / 2)
            abort();
    }
    buffer_free(&once);
    buffer_free(&twice);
    return 0;
}
