#include "cli/push/credentials.h"

#include "common/ascii.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returns the number of bytes read, which is CREDENTIAL_BYTES if the file does not fit; or -1. */
static ssize_t read_file(const char *path, char text[CREDENTIAL_BYTES]) {
    /* O_NONBLOCK, because waiting on a FIFO would stop us from reading the JVM's stream. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -1;
    ssize_t size = read(fd, text, CREDENTIAL_BYTES);
    int cause = errno;
    close(fd);
    errno = cause;
    return size;
}

static bool read_one(const char *variable, char text[CREDENTIAL_BYTES], struct error *err) {
    char file_variable[64];
    snprintf(file_variable, sizeof file_variable, "%s_FILE", variable);
    const char *value = getenv(variable), *path = getenv(file_variable);
    bool is_in_file = path && *path;
    if (is_in_file && value && *value)
        return error_set(err, "%s and %s are both set; keep one", variable, file_variable);
    ssize_t size = is_in_file ? read_file(path, text)
                              : snprintf(text, CREDENTIAL_BYTES, "%s", value ? value : "");
    /* Messages name the variable and not the path: someone may have put the secret itself there. */
    const char *source = is_in_file ? file_variable : variable;
    if (size < 0)
        return error_set(err, "%s: cannot read the file that it names: %s; check the path", source,
                         strerror(errno));
    if (size >= CREDENTIAL_BYTES)
        return error_set(err, "%s: has %d bytes or more; give the secret alone", source,
                         CREDENTIAL_BYTES);
    while (size > 0 && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        size--;
    text[size] = '\0';
    for (ssize_t i = 0; i < size; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == '\x7f')
            return error_set(
                err, "%s: has a line break or a control character; give the secret alone, as UTF-8",
                source);
    const char *unmarked = ascii_after(text, BYTE_ORDER_MARK);
    if (unmarked)
        memmove(text, unmarked, strlen(unmarked) + 1);
    return *text || !is_in_file ||
           error_set(err, "%s: the file that it names is empty; put the secret in it", source);
}

bool credentials_read(struct credentials *credentials, struct error *err) {
    struct credentials read;
    if (!read_one("SAMPLER_PUSH_TOKEN", read.token, err) ||
        !read_one("SAMPLER_PUSH_USER", read.user, err) ||
        !read_one("SAMPLER_PUSH_PASSWORD", read.password, err))
        return false;
    if ((*read.token && *read.user) || !*read.user != !*read.password)
        return error_set(err, "the credentials are %s; set " CREDENTIALS_ADVICE,
                         *read.token ? "of two kinds" : "incomplete");
    if (strchr(read.user, ':'))
        return error_set(err, "SAMPLER_PUSH_USER: has a colon, which would end the name; give the "
                              "password in SAMPLER_PUSH_PASSWORD");
    *credentials = read;
    return true;
}
