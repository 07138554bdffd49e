/* This avoids stdio, whose streams are flushed at exit by a thread that has other descriptors. */
#include "agent/base/kernel_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE = 4096 };

char *kernel_file_read(struct buffer *buffer, const char *folder, const char *name) {
    static char empty[1];
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name);
    buffer_clear(buffer);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return empty;
    ssize_t length = 0;
    for (uint8_t *end;
         (end = buffer_reserve(buffer, PIECE)) != NULL && (length = read(file, end, PIECE)) > 0;)
        buffer->size += (size_t)length;
    close(file);
    buffer_append(buffer, "", 1);
    return buffer->failed || length < 0 ? empty : (char *)buffer->data;
}

int64_t kernel_file_value(const char *text, const char *key) {
    size_t length = strlen(key);
    for (const char *at = text; (at = strstr(at, key)) != NULL; at += length)
        if ((at == text || at[-1] == '\n') && at[length] == ' ')
            return strtoll(at + length, NULL, 10);
    return -1;
}
