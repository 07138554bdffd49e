/* The tool's exit statuses. */
#pragma once

/* `sampler run` exits with its command's status, which can be any value up to STATUS_LARGEST. */
enum exit_status {
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_BAD_USAGE,
    STATUS_GREW, /* A diff went over --fail-above. */
    STATUS_LARGEST = 255
};
