#include "cli/input/any_format.h"

#include "cli/input/collapsed_reader.h"
#include "cli/input/pprof_reader.h"
#include "cli/input/pprof_tables.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct importer {
    const char *name;
    bool (*accepts)(const uint8_t *start, size_t count);
    bool (*read)(const struct import *import);
} importers[] = {
    {"pprof", pprof_tables_accept, pprof_reader_read},
    {"collapsed stacks", collapsed_reader_accepts, collapsed_reader_read},
};

static const struct importer *find_importer(const uint8_t *start, size_t count) {
    for (size_t i = 0; i < sizeof importers / sizeof *importers; i++)
        if (importers[i].accepts(start, count))
            return &importers[i];
    return NULL;
}

/* An empty file is taken for a recording that has yet to be written. */
static bool is_jfr(const uint8_t *start, size_t count) {
    return jfr_has_magic(start, count) || !count;
}

bool any_format_accepts(const uint8_t *start, size_t count) {
    return is_jfr(start, count) || find_importer(start, count);
}

static bool refuse(const uint8_t *start, size_t count, struct error *err) {
    static const struct {
        const char *magic, *tool;
    } archives[] = {{"PK\3\4", "unzip"},
                    {"\x04\x22\x4d\x18", "lz4 -d"},
                    {"\x28\xb5\x2f\xfd", "zstd -d"},
                    {"\xfd"
                     "7zXZ",
                     "xz -d"},
                    {"BZh", "bzip2 -d"}};
    for (size_t i = 0; i < sizeof archives / sizeof *archives; i++) {
        size_t size = strlen(archives[i].magic);
        if (count >= size && memcmp(start, archives[i].magic, size) == 0)
            return error_set(err, "is compressed, and not with gzip; unpack it with %s",
                             archives[i].tool);
    }
    return error_set(err,
                     "is not a JFR recording, pprof or collapsed stacks; name a file in one of "
                     "those formats");
}

static bool run(const struct importer *importer, struct import *import, int fd) {
    struct profile *profile = import->profile;
    struct stat status;
    int own = fstat(fd, &status) == 0 ? dup(fd) : -1;
    if (own < 0 || !(import->file = fdopen(own, "r"))) {
        error_set(import->err, "%s", strerror(errno));
        if (own >= 0)
            close(own);
        return false;
    }
    import->size = (uint64_t)status.st_size;
    bool done = importer->read(import);
    fclose(import->file);
    return profile_failed(profile)
               ? error_set(import->err,
                           "out of memory, or over the limit of %d GB of distinct stacks or names; "
                           "read fewer files at once",
                           INTERN_LIMIT_GB)
               : done;
}

bool any_format_read(struct profile *profile, int fd, const char *name, struct copy *copy,
                     struct error *warning, struct error *err) {
    uint8_t start[IMPORT_START_BYTES];
    ssize_t count = pread(fd, start, sizeof start, 0);
    if (count < 0 || is_jfr(start, (size_t)count))
        return read_recording(profile, fd, copy, warning, err);
    const struct importer *importer = find_importer(start, (size_t)count);
    warning->text[0] = '\0';
    if (!importer)
        return refuse(start, (size_t)count, err);
    if (profile->needs_times)
        return error_set(err,
                         "is %s, with no time for each sample; so leave out --from, --to and "
                         "--slower-than, and write a format other than JFR",
                         importer->name);
    return !profile->selection.view->activities ||
           run(importer,
               &(struct import){.profile = profile, .name = name, .warning = warning, .err = err},
               fd);
}
