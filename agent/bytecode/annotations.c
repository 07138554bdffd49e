#include "agent/bytecode/annotations.h"

/* The format does not limit nesting, but the stack of the thread that loads the class does. */
enum { DEPTH_MAX = 64 };

static void skip_values(struct cursor *in, bool named, int depth) {
    in->failed |= depth > DEPTH_MAX;
    for (unsigned left = cursor_u2(in); left > 0 && !in->failed; left--) {
        cursor_skip(in, named ? 2 : 0);
        uint8_t tag = cursor_u1(in);
        if (tag == '@' || tag == '[') {
            cursor_skip(in, tag == '@' ? 2 : 0);
            skip_values(in, tag == '@', depth + 1);
        } else {
            in->failed |= tag == 0 || !strchr("BCDFIJSZsce", tag);
            cursor_skip(in, tag == 'e' ? 4 : 2);
        }
    }
}

unsigned annotations_skip_one(struct cursor *in) {
    unsigned type = cursor_u2(in);
    skip_values(in, true, 0);
    return type;
}

bool annotations_mark_intrinsic(const struct classfile *file, const struct member *method) {
    struct cursor in = method->annotations;
    for (unsigned left = in.at ? cursor_u2(&in) : 0; left > 0 && !in.failed; left--) {
        struct utf8 type = classfile_text(file, annotations_skip_one(&in));
        if (utf8_is(type, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
            utf8_is(type, "Ljdk/internal/HotSpotIntrinsicCandidate;"))
            return true;
    }
    return false;
}
