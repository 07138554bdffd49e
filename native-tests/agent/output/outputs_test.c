/* The outputs together, with each of their allocations or writes failing in turn. */
#include "agent/output/outputs.h"

#include "agent/jfr/event.h"
#include "agent/jfr/scan.h"
#include "agent/output/ring_file.h"
#include "common/jfr/encode.h"
#include "common/units.h"
#include "native-tests/agent/scratch.h"
#include <errno.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum { FLUSHES = 4, SAMPLES_EACH = 30, SAMPLES = (FLUSHES + 1) * SAMPLES_EACH };

static struct options options;
static struct outputs outputs;
static struct flush flush;
static struct error err;
static unsigned allocations_left, writes_left; /* Countdowns to the call that fails; or 0. */

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
ssize_t real_write(int fd, const void *bytes, size_t count) __asm__("__real_write");
void *faulty_malloc(size_t size) __asm__("__wrap_malloc");
void *faulty_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *faulty_realloc(void *old, size_t size) __asm__("__wrap_realloc");
ssize_t faulty_write(int fd, const void *bytes, size_t count) __asm__("__wrap_write");

static bool fails(unsigned *left, int cause) {
    if (!*left || --*left)
        return false;
    errno = cause;
    return true;
}

void *faulty_malloc(size_t size) {
    return fails(&allocations_left, ENOMEM) ? NULL : real_malloc(size);
}

void *faulty_calloc(size_t count, size_t size) {
    return fails(&allocations_left, ENOMEM) ? NULL : real_calloc(count, size);
}

void *faulty_realloc(void *old, size_t size) {
    return fails(&allocations_left, ENOMEM) ? NULL : real_realloc(old, size);
}

/* Every write is a short one. */
ssize_t faulty_write(int fd, const void *bytes, size_t count) {
    return fails(&writes_left, EIO) ? -1 : real_write(fd, bytes, count < 4000 ? count : 4000);
}

static void open_with(const char *text) {
    options_init(&options);
    assert_true(options_parse(&options, text, &err));
    outputs = (struct outputs){0};
    flush = (struct flush){.new_chunk = true, .end_ticks = 1};
    assert_true(outputs_open(&outputs, &options, &err));
    outputs_take_budget(&outputs, 64 << 20, false);
}

/* No failure is injected while the flush is built, since that is the writer's work and not under
 * test. */
static void append(bool ends_chunk) {
    struct buffer events = {0}, none = {0};
    unsigned left = allocations_left;
    allocations_left = 0;
    for (int i = 0; i < SAMPLES_EACH; i++)
        event_put_sample(&events, &(struct sample_event){.ticks = flush.end_ticks, .weight = 1});
    flush_put_health(&events, flush.end_ticks, flush.health);
    buffer_shrink(&events);
    allocations_left = left;
    flush.events = &events;
    flush.pools = &none;
    flush.samples = SAMPLES_EACH;
    flush.start_ticks = flush.end_ticks;
    flush.end_ticks += SECOND;
    flush.new_chunk = !outputs_append(&outputs, &flush, &none) || ends_chunk;
    if (flush.new_chunk)
        outputs_end_chunk(&outputs);
    buffer_free(&events);
}

/* Returns whether the nth call was reached, and so failed. The last flush reports what was lost. */
static bool record_failing(unsigned *left, unsigned nth) {
    *left = nth;
    for (int i = 0; i < FLUSHES; i++)
        append(i % 2);
    bool has_failed = *left == 0;
    *left = 0;
    append(true);
    return has_failed;
}

struct account {
    int64_t kept, dropped;
    size_t files;
};

static void add_chunk(const uint8_t **at, struct account *account) {
    uint64_t size;
    assert_memory_equal(*at, "FLR", sizeof "FLR");
    memcpy(&size, *at + 8, sizeof size);
    const uint8_t *end = *at + be64toh(size);
    for (*at += CHUNK_HEADER_SIZE; *at < end;) {
        struct scanned_event event = scan_event(*at);
        assert_true(event.end > *at && event.end <= end);
        *at = event.end;
        account->kept += event_is_sample(event.type);
        for (int field = -1; event.type == JFR_HEALTH && field < HEALTH_FIELD_COUNT; field++) {
            int64_t value = (int64_t)scan_number(&event.fields);
            account->dropped +=
                field == HEALTH_droppedMemory || field == HEALTH_droppedWrite ? value : 0;
        }
    }
}

/* Reads the files that match, and deletes them. */
static struct account take_files(const char *pattern) {
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    struct account account = {.files = found.gl_pathc};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct buffer bytes = read_whole(found.gl_pathv[i]);
        for (const uint8_t *at = bytes.data; at < bytes.data + bytes.size;)
            add_chunk(&at, &account);
        buffer_free(&bytes);
        unlink(found.gl_pathv[i]);
    }
    globfree(&found);
    return account;
}

static bool dump(void) {
    char path[PATH_MAX] = "dump.jfr";
    return ring_file_save(&outputs.ring, path, true, 0, &err);
}

/* Returns whether the output dropped any samples. */
static bool assert_accounted_for(const char *pattern) {
    struct account account = take_files(pattern);
    assert_int_equal(account.kept + account.dropped, SAMPLES);
    return account.dropped > 0;
}

TEST(whichever_allocation_fails_each_output_has_or_counts_every_sample) {
    unsigned of_file = 0, of_folder = 0, of_ring = 0;
    for (unsigned nth = 1, goes_on = true; goes_on; nth++) {
        open_with("file=all.jfr,stream=stream,ring=on");
        goes_on = record_failing(&allocations_left, nth);
        assert_true(dump());
        outputs_close(&outputs);
        bool in_file = assert_accounted_for("all.jfr"), in_ring = assert_accounted_for("dump.jfr");
        assert_false(in_file && in_ring);
        of_file += in_file;
        of_ring += in_ring;
        of_folder += assert_accounted_for("stream/*");
    }
    assert_true(of_file > 0 && of_folder > 0 && of_ring > 0);
}

TEST(whichever_allocation_fails_rotation_keeps_no_more_files_than_it_should) {
    for (unsigned nth = 1, goes_on = true; goes_on; nth++) {
        open_with("file=part.jfr,rotate=1s,keep=2");
        goes_on = record_failing(&allocations_left, nth);
        outputs_close(&outputs);
        assert_int_equal(take_files("part-*").files, 2);
    }
}

TEST(whichever_write_fails_the_stream_folder_holds_whole_chunks_and_counts_the_rest) {
    for (unsigned nth = 1, goes_on = true; goes_on; nth++) {
        open_with("file=off,stream=stream");
        goes_on = record_failing(&writes_left, nth);
        outputs_close(&outputs);
        assert_int_equal(assert_accounted_for("stream/*"), goes_on);
        assert_int_equal(rmdir("stream"), 0);
    }
}

TEST(a_dump_that_fails_says_why_and_leaves_no_file) {
    unsigned *const kinds[] = {&writes_left, &allocations_left};
    open_with("ring=on,file=off");
    record_failing(&writes_left, 0);
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        unsigned nth = 1;
        for (; *kinds[kind] = nth, !dump(); nth++) {
            assert_contains(err.text, strerror(kind ? ENOMEM : EIO));
            assert_int_equal(access("dump.jfr", F_OK), -1);
        }
        assert_true(nth > 1 && *kinds[kind] > 0);
        *kinds[kind] = 0;
        assert_false(assert_accounted_for("dump.jfr"));
    }
    outputs_close(&outputs);
}

TEST(a_limit_on_file_size_gives_the_folder_and_a_dump_an_error_instead_of_a_signal) {
    struct rlimit limit;
    open_with("ring=on,file=off,stream=stream");
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, limit.rlim_max});
    append(true);
    bool is_dumped = dump();
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(is_dumped);
    assert_contains(err.text, strerror(EFBIG));
    assert_contains(outputs.failure.text, strerror(EFBIG));
    outputs_close(&outputs);
}

TEST(a_reader_whose_greeting_finds_no_memory_is_refused) {
    int ends[2];
    const struct buffer greeting = {.data = (uint8_t[]){0}, .size = 1};
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    open_with("file=off");
    allocations_left = 1;
    assert_false(readers_add(&outputs.readers, READER_CONSUMER, ends[0], &greeting, 0, &err));
    assert_contains(err.text, "memory");
    assert_int_equal(readers_count(&outputs.readers), 0);
    outputs_close(&outputs);
    close(ends[0]);
    close(ends[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(whichever_allocation_fails_each_output_has_or_counts_every_sample),
        scratch_test(whichever_allocation_fails_rotation_keeps_no_more_files_than_it_should),
        scratch_test(
            whichever_write_fails_the_stream_folder_holds_whole_chunks_and_counts_the_rest),
        scratch_test(a_dump_that_fails_says_why_and_leaves_no_file),
        scratch_test(a_reader_whose_greeting_finds_no_memory_is_refused),
        scratch_test(a_limit_on_file_size_gives_the_folder_and_a_dump_an_error_instead_of_a_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
