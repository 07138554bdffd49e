#include "agent/output/file.h"
#include "common/jfr/encode.h"
#include "native-tests/agent/scratch.h"
#include "native-tests/varint.h"
#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { PAGE = 4096, HEADER = 68, FLUSHES_MAX = 1000 };

/* Each flush has a number, which its events refer to and its pool defines. */
struct contents {
    size_t size, chunks;
    unsigned events[FLUSHES_MAX];
};

static uint64_t big_endian(const uint8_t *at) {
    uint64_t value = 0;
    for (int i = 0; i < 8; i++)
        value = value << 8 | at[i];
    return value;
}

static void follow_checkpoints(const uint8_t *chunk, uint64_t size, bool defined[FLUSHES_MAX]) {
    for (uint64_t offset = big_endian(chunk + 16), delta = 1; delta; offset += delta) {
        assert_in_range(offset, HEADER, size - 1);
        const uint8_t *at = chunk + offset, *end = chunk + offset + take_varint(&at);
        assert_int_equal(take_varint(&at), JFR_CHECKPOINT);
        take_varint(&at);
        take_varint(&at);
        delta = take_varint(&at);
        assert_true((int64_t)delta <= 0);
        take_varint(&at);
        for (uint64_t pools = take_varint(&at); pools > 0; pools--) {
            uint64_t type = take_varint(&at), count = take_varint(&at);
            assert_true(count > 0);
            for (; count > 0; count--) {
                defined[take_varint(&at) % FLUSHES_MAX] |= type == JFR_SYMBOL;
                assert_int_equal(*at++, 3);
                uint64_t length = take_varint(&at);
                at += length;
            }
        }
        assert_ptr_equal(at, end);
    }
}

/* Checks what the JDK's reader requires, and that each event's pool entry is in its chunk. */
static uint64_t check_chunk(const uint8_t *chunk, size_t left, struct contents *contents) {
    bool defined[FLUSHES_MAX] = {0};
    uint64_t size = big_endian(chunk + 8), metadata = big_endian(chunk + 24);
    assert_memory_equal(chunk, "FLR\0\0\2\0\0", 8);
    assert_memory_equal(chunk + 64, "\0\0\0\1", 4);
    assert_in_range(size, HEADER, left);
    assert_in_range(metadata, HEADER, size - 1);
    const uint8_t *at = chunk + metadata;
    assert_in_range(take_varint(&at), 20, size - metadata);
    assert_int_equal(take_varint(&at), JFR_METADATA);
    follow_checkpoints(chunk, size, defined);

    for (uint64_t offset = HEADER, length; offset < size; offset += length) {
        at = chunk + offset;
        length = take_varint(&at);
        assert_in_range(length, 2, size - offset);
        uint64_t type = take_varint(&at);
        if (type == JFR_HEALTH) {
            uint64_t number = take_varint(&at) % FLUSHES_MAX;
            assert_true(defined[number]);
            contents->events[number]++;
        } else if (type != JFR_PADDING && type != JFR_METADATA && type != JFR_CHECKPOINT) {
            assert_memory_equal(chunk + offset, "FLR", 4);
        }
    }
    return size;
}

static struct contents check(const char *path) {
    struct buffer bytes = read_whole(path);
    struct contents contents = {.size = bytes.size};
    for (size_t at = 0; at < bytes.size; contents.chunks++)
        at += check_chunk(bytes.data + at, bytes.size - at, &contents);
    buffer_free(&bytes);
    return contents;
}

/* The disk, as the code under test sees it. */
static struct disk {
    const char *watched;            /* Checked after each page of each write. */
    unsigned recorded[FLUSHES_MAX]; /* The events of the flushes that succeeded. */
    unsigned pending, pending_events;
    int calls, fail_from, failures;
    off_t capacity;
} disk;

static void check_watched(void) {
    if (!disk.watched)
        return;
    struct contents contents = check(disk.watched);
    if (disk.pending_events && contents.events[disk.pending] == disk.pending_events)
        contents.events[disk.pending] = 0;
    assert_true(memcmp(contents.events, disk.recorded, sizeof disk.recorded) == 0);
}

static bool fails(void) {
    disk.calls++;
    errno = EIO;
    return disk.calls >= disk.fail_from && disk.calls < disk.fail_from + disk.failures;
}

ssize_t real_pwrite(int fd, const void *bytes, size_t count, off_t at) __asm__("__real_pwrite");
ssize_t paged_pwrite(int fd, const void *bytes, size_t count, off_t at) __asm__("__wrap_pwrite");
int real_ftruncate(int fd, off_t size) __asm__("__real_ftruncate");
int watched_ftruncate(int fd, off_t size) __asm__("__wrap_ftruncate");

/* The kernel copies page by page, and a kill can come between any two. */
ssize_t paged_pwrite(int fd, const void *bytes, size_t count, off_t at) {
    if (fails())
        return -1;
    size_t done = 0;
    while (done < count && (!disk.capacity || at < disk.capacity)) {
        size_t step = (size_t)(PAGE - at % PAGE);
        step = step < count - done ? step : count - done;
        assert_int_equal(real_pwrite(fd, (const char *)bytes + done, step, at), step);
        done += step;
        at += (off_t)step;
        check_watched();
    }
    errno = ENOSPC;
    return done ? (ssize_t)done : -1;
}

int watched_ftruncate(int fd, off_t size) {
    if (fails())
        return -1;
    int result = real_ftruncate(fd, size);
    check_watched();
    return result;
}

static struct error err;

/* What each chunk takes before its events, in whole pages. It grows with each type of event. */
static off_t metadata_size(void) {
    struct buffer metadata = {0};
    jfr_put_metadata(&metadata, 0);
    off_t size = (off_t)(metadata.size + PAGE - 1) / PAGE * PAGE;
    buffer_free(&metadata);
    return size;
}

static struct file *start(const char *path) {
    disk = (struct disk){0};
    struct file *file = file_open(path, true, &err);
    if (!file)
        fail_msg("%s", err.text);
    disk.watched = path;
    check_watched();
    return file;
}

static bool append(struct file *file, unsigned number, unsigned count, size_t bytes_each,
                   bool new_chunk) {
    struct buffer events = {0}, pools = {0};
    for (unsigned i = 0; i < count; i++) {
        size_t event = jfr_begin_event(&events, JFR_HEALTH);
        jfr_put(&events, number);
        memset(buffer_reserve(&events, bytes_each), 0xff, bytes_each);
        events.size += bytes_each;
        jfr_end_event(&events, event);
    }
    jfr_put(&pools, JFR_SYMBOL);
    jfr_put(&pools, 1);
    jfr_put(&pools, number);
    jfr_put_string(&pools, "name");
    int64_t ticks = 100 * (int64_t)number;
    struct flush flush = {.events = &events,
                          .pools = &pools,
                          .pool_count = count > 0,
                          .new_chunk = new_chunk,
                          .start_ticks = ticks,
                          .start_nanos = 7000 + ticks,
                          .end_ticks = ticks + 100};
    disk.pending = number;
    disk.pending_events = count;
    bool done = file_append(file, &flush, &err);
    disk.recorded[number] = done ? count : 0;
    disk.pending_events = 0;
    check_watched();
    buffer_free(&events);
    buffer_free(&pools);
    return done;
}

TEST(the_file_is_valid_after_every_page_of_every_write) {
    struct file *file = start("a.jfr");
    uint64_t seed = 5;
    for (unsigned i = 0; i < 120; i++) {
        size_t bytes = next_random(&seed) % (i % 2 ? 3000 : 3);
        assert_true(append(file, i, i % 4 + (i == 0), bytes, i % 25 == 0));
    }
    file_close(file);
    assert_int_equal(check("a.jfr").chunks, 5);
}

TEST(headers_and_paddings_stay_whole_at_any_distance_from_a_pages_end) {
    for (size_t distance = 0; distance < 80; distance++) {
        struct file *file = start("a.jfr");
        disk.watched = NULL;
        disk.capacity = 3 * metadata_size() + 10 * (off_t)PAGE;
        assert_true(append(file, 0, 1, 200, true));
        size_t before = file_chunk_size(file);
        assert_true(append(file, 1, 1, 200, false));
        size_t overhead = file_chunk_size(file) - before - 200;
        size_t filling =
            (size_t)metadata_size() + PAGE + PAGE - distance - file_chunk_size(file) - overhead;
        disk.watched = "a.jfr";
        assert_true(append(file, 2, 1, filling, false));
        assert_true(append(file, 3, 1, 10, distance % 2));
        assert_true(append(file, 4, 1, 10, true));
        file_close(file);
    }
}

TEST(a_flush_may_be_larger_than_all_the_spare_room) {
    struct file *file = start("a.jfr");
    disk.watched = NULL;
    assert_true(append(file, 0, 1, 10, true));
    assert_true(append(file, 1, 1000, 1000, false));
    assert_int_equal(check("a.jfr").events[1], 1000);
    file_close(file);
    assert_in_range(check("a.jfr").size - (size_t)metadata_size(), 1000000, 1010000);
}

TEST(a_closed_file_has_its_times_and_no_spare_room) {
    struct file *file = start("a.jfr");
    assert_int_equal(file_chunk_size(file), 0);
    assert_true(append(file, 3, 2, 10, true));
    assert_true(append(file, 4, 2, 10, false));
    size_t size = file_chunk_size(file);
    file_close(file);

    struct buffer bytes = read_whole("a.jfr");
    assert_in_range(bytes.size, size, size + HEADER);
    assert_int_equal(big_endian(bytes.data + 32), 7300);
    assert_int_equal(big_endian(bytes.data + 40), 200);
    assert_int_equal(big_endian(bytes.data + 48), 300);
    assert_int_equal(big_endian(bytes.data + 56), 1000000000);
    buffer_free(&bytes);
}

TEST(a_slow_reader_still_finds_a_chunk_at_each_end_that_it_saw) {
    enum { LAG = 5 };
    uint64_t chunk_ends[300], file_ends[300];
    struct file *file = start("a.jfr");
    disk.watched = NULL;
    for (unsigned i = 0; i < COUNT_OF(file_ends); i++) {
        assert_true(append(file, i, 1, (size_t)metadata_size() / 2, i == 0));
        struct buffer bytes = read_whole("a.jfr");
        chunk_ends[i] = big_endian(bytes.data + 8);
        file_ends[i] = bytes.size;
        if (i >= LAG) {
            assert_true(chunk_ends[i] <= file_ends[i - LAG]);
            if (chunk_ends[i - LAG] != bytes.size)
                assert_memory_equal(bytes.data + chunk_ends[i - LAG], "FLR", 4);
        }
        buffer_free(&bytes);
    }
    assert_true(chunk_ends[299] > 3 * chunk_ends[0]);
    file_close(file);
}

TEST(whichever_writes_fail_the_file_stays_valid_and_recording_resumes) {
    for (int failures = 1; failures <= 3; failures += 2) {
        for (int first = 1, calls = 1; first <= calls; first++) {
            struct file *file = start("a.jfr");
            disk.capacity = 5 * metadata_size() + 2 * (off_t)PAGE;
            disk.fail_from = disk.calls + first;
            disk.failures = failures;
            bool done = false;
            for (unsigned i = 0; i < 4; i++)
                done = append(file, i, 2, 500, !done || i == 2);
            disk.failures = 0;
            calls = disk.calls;
            assert_true(append(file, 9, 2, 500, true));
            file_close(file);
        }
    }
}

TEST(a_full_disk_is_used_up_reported_and_recovered_from) {
    struct file *file = start("a.jfr");
    disk.capacity = metadata_size() + 8 * (off_t)PAGE;
    unsigned number = 0;
    while (append(file, number, 1, 1000, number == 0))
        number++;
    assert_in_range(number, 28, 40);
    assert_contains(err.text, "a.jfr: No space left on device; free some");
    assert_false(append(file, number + 1, 1, 1000, true));

    disk.capacity = 0;
    assert_true(append(file, number + 2, 1, 1000, true));
    file_close(file);
    assert_int_equal(check("a.jfr").chunks, 2);
}

TEST(a_limit_on_file_size_gives_an_error_instead_of_a_signal) {
    struct rlimit old;
    getrlimit(RLIMIT_FSIZE, &old);
    struct file *file = start("a.jfr");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)metadata_size() + 10000, old.rlim_max});
    bool small = append(file, 0, 1, 100, true), large = append(file, 1, 1, 20000, false);
    setrlimit(RLIMIT_FSIZE, &old);
    assert_true(small);
    assert_false(large);
    assert_contains(err.text, "ulimit -f");
    file_close(file);
}

TEST(a_deleted_file_comes_back_once_its_folder_does) {
    assert_int_equal(mkdir("d", 0700), 0);
    struct file *file = start("d/a.jfr");
    disk.watched = NULL;
    assert_true(append(file, 0, 1, 10, true));
    assert_int_equal(unlink("d/a.jfr") || rmdir("d"), 0);
    assert_false(append(file, 1, 1, 10, false));
    assert_contains(err.text, "deleted");
    assert_false(append(file, 2, 1, 10, true));
    assert_contains(err.text, "folder does not exist");

    assert_int_equal(mkdir("d", 0700), 0);
    assert_true(append(file, 3, 1, 10, true));
    file_close(file);
    assert_int_equal(check("d/a.jfr").events[3], 1);
}

TEST(a_file_that_was_emptied_starts_again) {
    struct file *file = start("a.jfr");
    disk.watched = NULL;
    assert_true(append(file, 0, 1, 10, true));
    assert_int_equal(truncate("a.jfr", 0), 0);
    assert_false(append(file, 1, 1, 10, false));
    assert_true(append(file, 2, 1, 10, true));
    file_close(file);
    assert_int_equal(check("a.jfr").events[2], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_file_is_valid_after_every_page_of_every_write),
        scratch_test(headers_and_paddings_stay_whole_at_any_distance_from_a_pages_end),
        scratch_test(a_flush_may_be_larger_than_all_the_spare_room),
        scratch_test(a_closed_file_has_its_times_and_no_spare_room),
        scratch_test(a_slow_reader_still_finds_a_chunk_at_each_end_that_it_saw),
        scratch_test(whichever_writes_fail_the_file_stays_valid_and_recording_resumes),
        scratch_test(a_full_disk_is_used_up_reported_and_recovered_from),
        scratch_test(a_limit_on_file_size_gives_an_error_instead_of_a_signal),
        scratch_test(a_deleted_file_comes_back_once_its_folder_does),
        scratch_test(a_file_that_was_emptied_starts_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
