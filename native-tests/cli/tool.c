#include "native-tests/cli/tool.h"

#include "cli/commands/commands.h"
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/sampler-test-XXXXXX";
static struct buffer captured_out, captured_err;

int tool_enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int tool_leave_folder(void **state) {
    (void)state;
    buffer_free(&captured_out);
    buffer_free(&captured_err);
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Unlinks first, because some file systems sync a file that is truncated and written again, which
 * is slow. */
static FILE *create(const char *path) {
    unlink(path);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    return file;
}

void file_save(const char *path, const void *bytes, size_t count) {
    FILE *file = create(path);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}

const char *file_load(const char *path, struct buffer *into) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    buffer_clear(into);
    while (!feof(file) && !ferror(file))
        into->size += fread(buffer_reserve(into, BUFSIZ), 1, BUFSIZ, file);
    fclose(file);
    *buffer_reserve(into, 1) = '\0';
    return (const char *)into->data;
}

/* Swaps the streams and not their descriptors, so that a sanitizer's report stays visible. */
struct outcome tool_run(const char *arguments) {
    char line[512], *argv[32] = {"sampler"};
    int argc = 1;
    snprintf(line, sizeof line, "%s", arguments);
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;

    FILE *real_out = stdout, *real_err = stderr;
    stdout = create("stdout.txt");
    stderr = create("stderr.txt");
    int status = (int)command_main(argc, argv);
    fclose(stdout);
    fclose(stderr);
    stdout = real_out;
    stderr = real_err;
    return (struct outcome){status, file_load("stdout.txt", &captured_out),
                            file_load("stderr.txt", &captured_err)};
}

struct outcome tool_collapse(const struct buffer *file, const char *flags) {
    char arguments[256];
    file_save("a.jfr", file->data, file->size);
    snprintf(arguments, sizeof arguments, "convert a.jfr --format collapsed -o - %s", flags);
    return tool_run(arguments);
}

uint64_t collapsed_total(const char *collapsed) {
    uint64_t total = 0;
    for (const char *end; (end = strchr(collapsed, '\n')); collapsed = end + 1) {
        const char *space = memrchr(collapsed, ' ', (size_t)(end - collapsed));
        assert_non_null(space);
        total += strtoull(space + 1, NULL, 10);
    }
    return total;
}
