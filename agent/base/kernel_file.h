/* Reads the kernel's text files in /proc and /sys. Needs the private descriptor table. */
#pragma once
#include "common/buffer.h"

/* Reads the whole file into `buffer`, and returns its text, which the caller may change. That is
 * empty if the file cannot be read. With a NULL `folder`, `name` is the whole path. */
char *kernel_file_read(struct buffer *buffer, const char *folder, const char *name);

/* The number in the line of `text` that begins with `key` and a space; or -1. */
int64_t kernel_file_value(const char *text, const char *key);
