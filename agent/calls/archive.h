/* Whether the JVM writes a class-data archive (CDS) or an AOT cache. One would keep a rewritten
 * class, or leave it out, and JDK 17 can crash on one that was retransformed. */
#pragma once
#include <jni.h>
#include <stdbool.h>

enum archive_use {
    ARCHIVE_NONE,
    ARCHIVE_IF_OUTDATED, /* -XX:+AutoCreateSharedArchive. */
    ARCHIVE_OF_RUN,      /* At exit, or when jcmd asks for it. */
    ARCHIVE_ONLY,        /* It runs no application, as with -Xshare:dump. */
};

/* Any thread, once the JVM has parsed its options. Of the layout it needs only flags and arguments.
 */
enum archive_use archive_use(void);

/* On a Java thread. Also true if it writes the list of classes for an archive. */
bool archive_is_written(JNIEnv *jni);
