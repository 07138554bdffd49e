/* Files as another process sees them. Its paths are its own to bend, so each is followed with the
 * rights of its user alone, and no link leads out of its root folder.
 * Descriptors are close-on-exec; on failure the result is -1 or false, and errno is set. */
#pragma once
#include "cli/attach/process.h"
#include <limits.h>

/* Where HotSpot on Linux keeps its own files, whatever java.io.tmpdir is. */
#define JVM_FOLDER "/tmp"

/* Returns an O_PATH descriptor. A relative path starts from the process's working folder. */
int process_fs_find(const struct process *process, const char *path);

/* Opens a regular file, and nothing else, for reading. */
int process_fs_open(const struct process *process, const char *path);

/* Whether the process has our folder or library at that path, and may `access` it in that mode.
 * The path is also followed with our own rights, so it must not come from the process. */
bool process_fs_sees(const struct process *process, const char *path, int mode);

/* Whether every path means to the process what it means to us. */
bool process_fs_is_ours(const struct process *process);

/* Whether it can make files in the folder and, with `to_run`, load them as code. */
bool process_fs_can_write(const struct process *process, const char *folder, bool to_run);

/* Folders in which a process may be able to write, best first. Ends with NULL. */
extern const char *const process_fs_temp_folders[];

/* Connects to a socket that the process itself listens on; EPERM means that another does. Reads
 * and writes time out after SOCKET_TIMEOUT_SECONDS. */
int process_fs_connect(const struct process *process, const char *path);

enum { SOCKET_TIMEOUT_SECONDS = 30 };

/* A path for one of our own descriptors. */
struct fd_path {
    char text[32];
};

struct fd_path process_fs_fd_path(int fd);
