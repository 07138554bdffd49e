/* Loaded as the first agent, this edits the JVM's VMStructs table so that sampler does not know
 * the JVM. With the option "layout" it lacks a field. With "version" it claims to be a later Java,
 * and with "version,FIELD" it also gives a wrong offset or address for each field of that name.
 * With "build,FIELD" it does only the latter. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <string.h>

static uintptr_t exported(const char *name) { return *(uintptr_t *)dlsym(RTLD_DEFAULT, name); }

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *option, void *reserved) {
    const char *falsified = strchr(option, ',');
    for (uintptr_t entry = exported("gHotSpotVMStructs");;
         entry += exported("gHotSpotVMStructEntryArrayStride")) {
        const char **field =
            (const char **)(entry + exported("gHotSpotVMStructEntryFieldNameOffset"));
        const void **address =
            (const void **)(entry + exported("gHotSpotVMStructEntryAddressOffset"));
        uint64_t *offset = (uint64_t *)(entry + exported("gHotSpotVMStructEntryOffsetOffset"));
        static const char *const release = "99.0.1+7";
        if (!*field)
            return JNI_OK;
        if (strstr(option, "version") == option && strcmp(*field, "_s_vm_release") == 0)
            *address = (const void *)&release;
        if (strcmp(option, "layout") == 0 && strcmp(*field, "_orig_pc_offset") == 0)
            *field = "_renamed";
        if (falsified && strcmp(*field, falsified + 1) == 0) {
            *offset += sizeof(void *);
            *address = *address ? (const char *)*address + sizeof(void *) : NULL;
        }
    }
}
