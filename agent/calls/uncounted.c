#include "agent/calls/uncounted.h"

#include "agent/calls/classes.h"
#include "agent/calls/loaded_code.h"
#include "agent/calls/pattern.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"

static void list_method(struct counted_class *entry, struct method_handle method,
                        const struct plan *plan, enum purpose purpose, const char *why) {
    char *name = NULL, *descriptor = NULL;
    jint access = jvmti_method_modifiers(method);
    if (access & ACCESS_ABSTRACT || !jvmti_method_name(method, &name, &descriptor))
        return;
    uint64_t bits = pattern_match(plan->globs[purpose], entry->name, name);
    transform_add_matched(plan, purpose, bits);
    if (bits)
        method_table_select(purposes[purpose].table, &entry->methods[purpose],
                            &(struct counted_method){
                                entry->name, name, descriptor, (uint16_t)access,
                                .skipped = access & ACCESS_NATIVE ? methods_native_reason : why});
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)name);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)descriptor);
}

/* Reads from the bytecode which methods count, since another agent's retransformation may have
 * restored them unnoticed. */
static void list_methods(struct counted_class *entry, jclass type,
                         const struct method_handle *methods, jint count, const struct plan *plan,
                         const char *why) {
    struct loaded_code code =
        entry->is_rewritten ? loaded_code_open(type) : (struct loaded_code){0};
    bool is_rewritten = false;
    for (jint i = 0; i < count; i++) {
        for (int purpose = 0; purpose < PURPOSES; purpose++) {
            bool has_calls = loaded_code_is_rewritten(&code, methods[i], purpose);
            list_method(entry, methods[i], plan, purpose, has_calls ? NULL : why);
            is_rewritten |= has_calls;
        }
    }
    if (code.is_readable)
        entry->is_rewritten = is_rewritten;
    loaded_code_close(&code);
}

/* JVMTI does not list the methods of an unlinked class, so any glob may have matched. */
static void list_unlinked(struct counted_class *entry, const struct plan *plan, const char *why) {
    for (int i = 0; i < PURPOSES; i++) {
        if (!pattern_may_match(plan->globs[i], entry->name))
            continue;
        method_table_select(purposes[i].table, &entry->methods[i],
                            &(struct counted_method){entry->name, "*", "()V", .skipped = why});
        transform_add_matched(plan, i, UINT64_MAX);
    }
}

bool uncounted_list_class(JNIEnv *jni, jclass type, const struct plan *plan, const char *why) {
    char name[CLASSES_NAME_SIZE];
    jint count;
    struct method_handle *methods;
    struct counted_class *entry = classes_of(jni, type, name, true);
    if (!entry) {
        uncounted_list_all(plan, "there was no memory to list some classes that are left alone");
        return false;
    }
    if (jvmti_method_list(type, &count, &methods) == JVMTI_ERROR_NONE) {
        list_methods(entry, type, methods, count, plan, why);
        (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)methods);
    } else {
        list_unlinked(entry, plan, why);
    }
    purposes_deselect_rest(entry->methods, NULL);
    entry->plan = plan->number;
    return entry->is_rewritten;
}

void uncounted_list_all(const struct plan *plan, const char *why) {
    static struct method_list all[PURPOSES];
    for (int i = 0; why && i < PURPOSES; i++)
        if (*plan->globs[i])
            method_table_select(purposes[i].table, &all[i],
                                &(struct counted_method){"*", "*", "()V", .skipped = why});
    purposes_deselect_rest(all, NULL);
}
