#include "agent/calls/archive.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/layout.h"
#include <string.h>

/* Searches the JVM's arguments, since from JDK 18 on -Xshare:dump sets no flag. */
static bool has_share_dump(void) {
    if (!layout_has(vm.arguments) || !layout_has(vm.argument_count))
        return false;
    enum { MOST_ARGUMENTS = 1 << 16 };
    static const char wanted[] = "-Xshare:dump";
    uintptr_t arguments = safe_fetch(vm.arguments);
    for (uint32_t i = 0; i < safe_fetch32(vm.argument_count) && i < MOST_ARGUMENTS; i++) {
        char text[sizeof wanted];
        if (safe_fetch_bytes(text, safe_fetch(arguments + i * sizeof arguments), sizeof text) &&
            memcmp(text, wanted, sizeof text) == 0)
            return true;
    }
    return false;
}

enum archive_use archive_use(void) {
    const char *mode = flags_text("AOTMode");
    if (flags_is_on("DumpSharedSpaces") || has_share_dump() || strcmp(mode, "create") == 0)
        return ARCHIVE_ONLY;
    if (flags_is_on("AutoCreateSharedArchive"))
        return ARCHIVE_IF_OUTDATED;
    return *flags_text("ArchiveClassesAtExit") || flags_is_on("RecordDynamicDumpInfo") ||
                   strcmp(mode, "record") == 0 || *flags_text("AOTCacheOutput")
               ? ARCHIVE_OF_RUN
               : ARCHIVE_NONE;
}

/* Asks the JDK whether this run writes an archive. Returns true if in doubt. */
static bool is_dumping(JNIEnv *jni) {
    jclass type = (*jni)->FindClass(jni, "jdk/internal/misc/CDS");
    bool answer = java_call_static(jni, type, "isDumpingArchive", "()Z").z;
    answer |= java_call_failed(jni);
    (*jni)->DeleteLocalRef(jni, type);
    return answer;
}

bool archive_is_written(JNIEnv *jni) {
    enum archive_use use = archive_use();
    return *flags_text("DumpLoadedClassList") ||
           (use == ARCHIVE_IF_OUTDATED ? is_dumping(jni) : use != ARCHIVE_NONE);
}
