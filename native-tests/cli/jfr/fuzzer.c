/* libFuzzer's target: any bytes as a recording, pprof or collapsed stacks,
 * through one of the command lines below. */
#include "cli/commands/commands.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TO_NOTHING " -o /dev/null --format "

static const char *const command_lines[] = {
    "report FILE --view wall --reverse --by jvm,thread,tag,state,vm",
    "report FILE --view lock",
    "report FILE --health",
    "report FILE --json --app a",
    "convert FILE --view alloc" TO_NOTHING "pprof",
    "convert FILE --view wall --lines --signatures --reverse --from +1s" TO_NOTHING "collapsed",
    "convert FILE" TO_NOTHING "html",
    "convert FILE --threads" TO_NOTHING "pprof",
    "convert FILE --view wall" TO_NOTHING "otlp",
    "convert FILE --by vm --include *a*" TO_NOTHING "speedscope",
    "convert FILE FILE --exclude *pay --to -1s" TO_NOTHING "jfr",
    "convert FILE --tag *e* --slower-than 1ms" TO_NOTHING "jfr",
    "convert FILE --portable --view wall" TO_NOTHING "jfr",
    "diff FILE FILE --normalize duration --fail-above 0 --json --exclude *$1",
    "diff FILE FILE" TO_NOTHING "html",
    "counters FILE",
    "diff FILE FILE --view alloc --by thread --fail-above 0",
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    /* The last byte picks the command line, and the rest is the file. */
    size_t choice = (size ? bytes[--size] : 0) % (sizeof command_lines / sizeof *command_lines);
    int fd = memfd_create("recording", 0);
    if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
        abort();
    char path[32], line[256], *argv[32] = {"sampler"};
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    snprintf(line, sizeof line, "%s", command_lines[choice]);
    int argc = 1;
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
        argv[argc++] = strcmp(word, "FILE") == 0 ? path : word;
    enum exit_status status = command_main(argc, argv);
    close(fd);
    /* Any other status is a bug: the usage is right, and a file never differs from itself. */
    if (status != STATUS_DONE && status != STATUS_FAILED)
        abort();
    return 0;
}
