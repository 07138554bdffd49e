#include "agent/bytecode/new_constants.h"

#include "agent/bytecode/classfile.h"

static unsigned add(struct new_constants *constants, enum constant_tag tag, size_t width,
                    size_t value) {
    put_u1(&constants->bytes, tag);
    put_number(&constants->bytes, width, value);
    return constants->count++;
}

static unsigned add_text(struct new_constants *constants, struct utf8 text) {
    unsigned index = add(constants, CONSTANT_UTF8, 2, text.length);
    buffer_append(&constants->bytes, text.bytes, text.length);
    return index;
}

static unsigned add_pair(struct new_constants *constants, enum constant_tag tag, unsigned first,
                         unsigned second) {
    unsigned index = add(constants, tag, 2, first);
    put_u2(&constants->bytes, second);
    return index;
}

static struct utf8 text_of(const char *text) { return (struct utf8){text, strlen(text)}; }

unsigned new_constants_integer(struct new_constants *constants, uint32_t value) {
    return add(constants, CONSTANT_INTEGER, 4, value);
}

unsigned new_constants_text(struct new_constants *constants, const char *text) {
    return add_text(constants, text_of(text));
}

unsigned new_constants_class(struct new_constants *constants, struct utf8 name) {
    return add(constants, CONSTANT_CLASS, 2, add_text(constants, name));
}

unsigned new_constants_method(struct new_constants *constants, const char *class_name,
                              const char *name, const char *descriptor) {
    unsigned owner = new_constants_class(constants, text_of(class_name));
    unsigned name_index = add_text(constants, text_of(name));
    unsigned descriptor_index = add_text(constants, text_of(descriptor));
    unsigned pair = add_pair(constants, CONSTANT_NAME_AND_TYPE, name_index, descriptor_index);
    return add_pair(constants, CONSTANT_METHOD, owner, pair);
}
