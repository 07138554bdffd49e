/* How a recording's classes are named for other readers, which print "class.method". */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* The class of a function that has no symbol. Its name, such as libz.so.1+0x3a10, has the library
 * already. */
#define STRIPPED_CLASS "stripped"

/* In such a name, this and a system call's name may follow the address. */
#define SYSTEM_CALL_MARK " sys_"

/* Whether that is the name of a function without a symbol, in the library with that file name. */
bool jfr_is_stripped(const char *library, const char *function);

/* Writes the package of a class in the JVM's notation, or of an array's elements: java/lang for
 * [Ljava/lang/String;. It is empty for a library and in the unnamed package. Mission Control prints
 * "null" for a class that has no package at all. */
void jfr_package_of(const char *class_name, char *out, size_t size);
