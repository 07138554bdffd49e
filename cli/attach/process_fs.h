/* Accesses files as another process sees them. That process controls its own paths and is not
 * trusted. So each path is resolved with only its user's rights, and no link can lead out of its
 * root folder.
 * Descriptors are close-on-exec. On failure the result is -1 or false, and errno is set. */
#pragma once
#include "cli/attach/process.h"
#include <limits.h>

/* Where HotSpot on Linux keeps its own files, whatever java.io.tmpdir is. */
#define JVM_FOLDER "/tmp"

/* Returns an O_PATH descriptor. A relative path starts from the process's working folder. */
int process_fs_find(const struct process *process, const char *path);

/* Opens a regular file, and nothing else, for reading. */
int process_fs_open(const struct process *process, const char *path);

/* Whether the path leads to the same folder or library for the process as for us, and the process
 * may `access` it in that mode. The path is also resolved with our own rights, so it must not come
 * from the process. */
bool process_fs_sees(const struct process *process, const char *path, int mode);

/* Whether the process shares our mount namespace and root folder. */
bool process_fs_is_ours(const struct process *process);

/* Whether the process can create files in the folder and, with `to_run`, map them as code. */
bool process_fs_can_write(const struct process *process, const char *folder, bool to_run);

/* Folders in which a process may be able to write, best first. Ends with NULL. */
extern const char *const process_fs_temp_folders[];

/* Connects to a Unix socket. Fails with EPERM unless the process itself is the listener. Reads and
 * writes time out after SOCKET_TIMEOUT_SECONDS. */
int process_fs_connect(const struct process *process, const char *path);

enum { SOCKET_TIMEOUT_SECONDS = 30 };

/* The path of one of our own descriptors, in /proc/self/fd. */
struct fd_path {
    char text[32];
};

struct fd_path process_fs_fd_path(int fd);
