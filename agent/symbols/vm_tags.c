#include "agent/symbols/vm_tags.h"

#include <string.h>

struct row {
    enum vm_tag tag;
    const char *const *prefixes;
};

#define ROW(tag, ...)                                    \
    {                                                    \
        tag, (const char *const[]) { __VA_ARGS__, NULL } \
    }

static const struct row functions[] = {
    ROW(VM_JIT, "CompileBroker::", "NMethodSweeper::"),
    ROW(VM_GC, "ConcurrentGCThread::", "WorkerThread::", "GangWorker::", "GCTaskThread::",
        "ConcurrentMarkThread::", "ConcurrentMarkSweepThread::", "ConcurrentG1RefineThread::",
        "VM_G1", "VM_GC_", "VM_Gen", "VM_Parallel", "VM_Serial", "VM_CMS", "VM_CGC", "VM_Z", "VM_X",
        "VM_Shenandoah", "VM_CollectForMetadata"),
    ROW(VM_CLASSLOAD, "SystemDictionary::", "ClassFileParser::", "KlassFactory::", "Verifier::",
        "InstanceKlass::link_class", "JVM_DefineClass", "JVM_LookupDefineClass"),
    {VM_TAG_COUNT, NULL},
};

/* From JDK 26, a long name loses its middle. JDK 27 has shorter names for Shenandoah's threads. */
static const struct row threads[] = {
    ROW(VM_JIT, "C1 Compiler", "C2 Compiler", "C1 Comp..", "C2 Comp..", "JVMCI", "Sweeper thread"),
    ROW(VM_GC, "GC Thread#", "G1 ", "ZWorker", "ZDriver", "ZDirector", "XWorker", "XDriver",
        "Shenandoah", "Shenand..", "ShenControl", "ShenRegulator", "ShenUncommit", "ShenWorker",
        "CMS "),
    {VM_TAG_COUNT, NULL},
};

static enum vm_tag look_up(const struct row *row, const char *name) {
    for (; row->prefixes; row++)
        for (const char *const *prefix = row->prefixes; *prefix; prefix++)
            if (strncmp(name, *prefix, strlen(*prefix)) == 0)
                return row->tag;
    return VM_TAG_COUNT;
}

enum vm_tag vm_tag_of_function(const char *name) { return look_up(functions, name); }

enum vm_tag vm_tag_of_thread(const char *name) { return look_up(threads, name); }
