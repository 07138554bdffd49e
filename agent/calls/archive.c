#include "agent/calls/archive.h"

#include "agent/hotspot/layout.h"
#include <string.h>

static bool is_on(const char *name) {
    bool given;
    const bool *value = layout_flag(name, &given);
    return value && *value;
}

/* "" if it has none. */
static const char *text_of(const char *name) {
    bool given;
    const char *const *value = layout_flag(name, &given);
    return value && *value ? *value : "";
}

/* From JDK 18 on, no flag tells of it. */
static bool has_share_dump(void) {
    if (!layout_has(vm.arguments) || !layout_has(vm.argument_count))
        return false;
    const char *const *arguments = *(const char *const **)vm.arguments;
    for (int i = *(const int *)vm.argument_count; i-- > 0;)
        if (strcmp(arguments[i], "-Xshare:dump") == 0)
            return true;
    return false;
}

enum archive_use archive_use(void) {
    const char *mode = text_of("AOTMode");
    if (is_on("DumpSharedSpaces") || has_share_dump() || strcmp(mode, "create") == 0)
        return ARCHIVE_ONLY;
    if (is_on("AutoCreateSharedArchive"))
        return ARCHIVE_IF_OUTDATED;
    return *text_of("ArchiveClassesAtExit") || is_on("RecordDynamicDumpInfo") ||
                   strcmp(mode, "record") == 0 || *text_of("AOTCacheOutput")
               ? ARCHIVE_OF_RUN
               : ARCHIVE_NONE;
}

/* True if in doubt. */
static bool is_dumping(JNIEnv *jni) {
    jclass type = (*jni)->FindClass(jni, "jdk/internal/misc/CDS");
    jmethodID ask = type ? (*jni)->GetStaticMethodID(jni, type, "isDumpingArchive", "()Z") : NULL;
    bool answer = !ask || (*jni)->CallStaticBooleanMethod(jni, type, ask);
    answer |= (*jni)->ExceptionCheck(jni);
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, type);
    return answer;
}

bool archive_is_written(JNIEnv *jni) {
    enum archive_use use = archive_use();
    return *text_of("DumpLoadedClassList") ||
           (use == ARCHIVE_IF_OUTDATED ? is_dumping(jni) : use != ARCHIVE_NONE);
}
