#include "cli/profile/virtual.h"

#include "cli/profile/name.h"
#include <string.h>

#define DIGITS "0123456789"

static bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

/* The length of the number at `at`: a whole word in hexadecimal, as in a UUID, or else digits. */
static size_t number_size(const char *at, bool starts_word) {
    size_t hex = starts_word ? strspn(at, DIGITS "abcdefABCDEF") : 0;
    return hex && !is_letter(at[hex]) && strcspn(at, DIGITS) < hex ? hex : strspn(at, DIGITS);
}

static void spell_pattern(struct buffer *out, const char *name) {
    for (const char *at = name; *at;) {
        size_t size = number_size(at, at == name || !is_letter(at[-1]));
        buffer_append(out, size ? "*" : at, 1);
        at += size ? size : 1;
    }
}

uint32_t virtual_join_family(struct profile *profile, uint32_t jvm, char *name, uint64_t id) {
    static const char others[] = "(other names)";
    struct keyed *table = &profile->families;
    struct buffer *pattern = &profile->scratch;
    name_clean(name);
    spell_pattern(pattern, *name ? name : VIRTUAL_UNNAMED);
    const char *key = (const char *)pattern->data;
    size_t size = pattern->size;
    pattern->size = 0;

    uint32_t before = table->keys.count;
    if (before >= VIRTUAL_FAMILY_LIMIT && !intern_has(&table->keys, key, size)) {
        key = others;
        size = strlen(others);
    }
    uint32_t number = keyed_add(table, key, size, &(struct family){0}, sizeof(struct family));
    if (keyed_failed(table))
        return 0;
    struct family *family = (struct family *)table->rows.data + number;
    if (number == before) {
        family->pattern = intern_add(&profile->names, key, size);
        family->first = (struct thread){jvm, profile_add_name(profile, name), id};
    }
    family->has_several |= family->first.jvm != jvm || family->first.id != id;
    return number;
}

void virtual_add_sample(struct profile *profile, uint32_t family, struct amount amount) {
    if (!keyed_failed(&profile->families))
        amount_add(&((struct family *)profile->families.rows.data)[family].amount, amount);
}

const struct family *virtual_families(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->families, count);
}
