/* Whether the JVM writes a class-data archive (CDS) or an AOT cache. Such an archive would keep a
 * rewritten class, or leave it out, and JDK 17 can crash on archiving a retransformed class. */
#pragma once
#include <jni.h>
#include <stdbool.h>

enum archive_use {
    ARCHIVE_NONE,
    ARCHIVE_IF_OUTDATED, /* -XX:+AutoCreateSharedArchive. */
    ARCHIVE_OF_RUN,      /* Written at exit, or when jcmd asks for it. */
    ARCHIVE_ONLY,        /* The JVM runs no application, as with -Xshare:dump. */
};

/* Any thread, once the JVM has parsed its options. Needs only the layout's rows for flags and
 * arguments, so it works in a JVM that layout_load has refused. */
enum archive_use archive_use(void);

/* On a Java thread. Also true if the JVM writes a class list for an archive. */
bool archive_is_written(JNIEnv *jni);
