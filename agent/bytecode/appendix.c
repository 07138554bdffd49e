#include "agent/bytecode/appendix.h"

#include "agent/bytecode/classfile.h"

static unsigned add(struct appendix *appendix, enum constant_tag tag, size_t width, size_t value) {
    put_u1(&appendix->bytes, tag);
    put_number(&appendix->bytes, width, value);
    return appendix->count++;
}

static unsigned add_text(struct appendix *appendix, struct utf8 text) {
    unsigned index = add(appendix, CONSTANT_UTF8, 2, text.length);
    buffer_append(&appendix->bytes, text.bytes, text.length);
    return index;
}

static unsigned add_pair(struct appendix *appendix, enum constant_tag tag, unsigned first,
                         unsigned second) {
    unsigned index = add(appendix, tag, 2, first);
    put_u2(&appendix->bytes, second);
    return index;
}

static struct utf8 text_of(const char *text) { return (struct utf8){text, strlen(text)}; }

unsigned appendix_integer(struct appendix *appendix, uint32_t value) {
    return add(appendix, CONSTANT_INTEGER, 4, value);
}

unsigned appendix_class(struct appendix *appendix, struct utf8 name) {
    return add(appendix, CONSTANT_CLASS, 2, add_text(appendix, name));
}

unsigned appendix_method(struct appendix *appendix, const char *class_name, const char *name,
                         const char *descriptor) {
    unsigned owner = appendix_class(appendix, text_of(class_name));
    unsigned name_index = add_text(appendix, text_of(name));
    unsigned descriptor_index = add_text(appendix, text_of(descriptor));
    unsigned pair = add_pair(appendix, CONSTANT_NAME_AND_TYPE, name_index, descriptor_index);
    return add_pair(appendix, CONSTANT_METHOD, owner, pair);
}
