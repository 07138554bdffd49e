/* How a program on the host runs a command in the emulated machine, which has no network. They
 * share a folder, in which each job has these files:
 *
 *   PID.job     Strings that each end in a NUL: the working folder, the files for the standard
 * output and error, the environment, an empty string, and the command. Renamed into place.
 *   PID.input   A growing list of struct job_input.
 *   PID.status  One byte, the exit status as a shell gives it.
 *
 * PID is that of the program on the host. The command gets the same in the guest, so tests can hand
 * it to the tool. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

struct job_input {
    enum __attribute__((packed)) { INPUT_BYTE, INPUT_END, INPUT_SIGNAL } kind;
    unsigned char value;
};

/* Never freed. */
static inline char *job_file(const char *folder, pid_t pid, const char *kind) {
    char *path;
    if (asprintf(&path, "%s/%d.%s", folder, pid, kind) < 0)
        abort();
    return path;
}
