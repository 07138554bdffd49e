/* Every write here turns one valid file into another; docs/format.md tells how. That rests on two
 * properties of Linux when a process is killed: a write within one page is all or nothing, and a
 * longer write is cut only between pages.
 *
 *   chunk.start           tail         padding_end           end
 *   | header | flushes... | padding... | blank chunk, if any |
 */
#include "agent/output/file.h"

#include "agent/jfr/chunk.h"
#include "agent/output/file_claim.h"
#include "common/jfr/encode.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The smallest page size of the supported processors. Pages of 16 or 64 kB are multiples of it,
     * so the argument above holds for them too: bytes within one 4 kB block lie within one real
     * page, and every boundary of a real page is the boundary of a block. */
    PAGE = 4096,
    HEADER_SIZE = CHUNK_HEADER_SIZE,
    PADDING_HEAD = 6, /* Five bytes of size, and the type. */
    BLANK_MAX = 256,  /* The bytes that a blank chunk needs; the rest of it is padding. */
    SLACK = 1024,     /* Always kept spare, for fillers and the blank chunk of truncate_spare. */
    GROWTH_BATCH = 16 * PAGE,
    RESERVE_MIN = 64 << 10,
    RESERVE_MAX = 4 << 20,
    /* Readers hold the size of the padding event that a flush replaces in an int. */
    FLUSH_MAX = 1 << 30,
};

struct file {
    int fd; /* -1 while the file is gone. */
    struct chunk chunk;
    int64_t tail, padding_end, end;
    bool blank; /* No chunk has been started in this file. */
    /* A failed write may have left the header or the padding on disk ahead of the fields above. */
    bool needs_repair;
    char path[PATH_MAX];
};

/* Bytes that are to be written at the file offset `at`. */
struct draft {
    struct buffer bytes;
    int64_t at;
};

static int64_t draft_end(const struct draft *draft) {
    return draft->at + (int64_t)draft->bytes.size;
}

static void encode_padding(uint8_t to[PADDING_HEAD], int64_t size) {
    for (int i = 0; i < PADDING_HEAD - 2; i++, size >>= 7)
        to[i] = (uint8_t)(size | 0x80);
    to[PADDING_HEAD - 2] = (uint8_t)size;
    to[PADDING_HEAD - 1] = JFR_PADDING;
}

/* Appends a complete padding event of 2 to 127 bytes. */
static void put_filler(struct draft *draft, size_t size) {
    uint8_t filler[127] = {(uint8_t)size, JFR_PADDING};
    buffer_append(&draft->bytes, filler, size);
}

/* Adds a filler if need be, so that the next `size` bytes lie in one page and can be replaced
 * atomically. */
static void keep_in_page(struct draft *draft, size_t size) {
    size_t left = PAGE - (size_t)(draft_end(draft) % PAGE);
    if (left < size)
        put_filler(draft, left < 2 ? 2 : left);
}

/* Ends a draft with the head of a padding event that reaches `end`. Returns that event's offset. */
static int64_t put_padding(struct draft *draft, int64_t end) {
    uint8_t head[PADDING_HEAD];
    keep_in_page(draft, sizeof head);
    int64_t at = draft_end(draft);
    encode_padding(head, end - at);
    buffer_append(&draft->bytes, head, sizeof head);
    return at;
}

static void put_checkpoint(struct draft *draft, struct chunk *chunk, const struct buffer *pools,
                           unsigned pool_count) {
    chunk_put_checkpoint(&draft->bytes, draft_end(draft), chunk, pools, pool_count);
}

/* Reserves space for a chunk's header. Read as an event, "FLR" means 70 bytes of an unknown type,
 * which is the header and two more bytes. A filler takes those two, so that a reader that still
 * expects the previous chunk's events steps over the header. */
static void reserve_header(struct draft *draft, struct chunk *chunk) {
    static const uint8_t room[HEADER_SIZE];
    keep_in_page(draft, HEADER_SIZE);
    chunk->start = draft_end(draft);
    buffer_append(&draft->bytes, room, sizeof room);
    if (chunk->start > 0)
        put_filler(draft, 2);
}

static void fill_header(struct draft *draft, const struct chunk *chunk, int64_t end) {
    if (!draft->bytes.failed)
        chunk_encode_header(draft->bytes.data + (chunk->start - draft->at), chunk, end);
}

/* Drafts a chunk that holds nothing and reaches `end`. Read as part of the previous chunk, it is
 * only events that readers skip, since its metadata and checkpoint lie inside a padding event. */
static struct chunk put_blank_chunk(struct draft *draft, const struct chunk *open, int64_t end) {
    struct chunk chunk = {.start_nanos = open->start_nanos + open->duration,
                          .start_ticks = open->start_ticks + open->duration};
    reserve_header(draft, &chunk);
    put_padding(draft, end);
    chunk.metadata = draft_end(draft);
    jfr_put_blank_metadata(&draft->bytes);
    put_checkpoint(draft, &chunk, &(struct buffer){0}, 0);
    fill_header(draft, &chunk, end);
    return chunk;
}

/* Everything below that returns false leaves the cause in errno. */

static bool write_at(const struct file *file, const uint8_t *bytes, size_t count, int64_t at) {
    while (count > 0) {
        ssize_t written = pwrite(file->fd, bytes, count, at);
        if (written < 0 && errno == EINTR)
            continue;
        if (written == 0)
            errno = ENOSPC;
        if (written <= 0)
            return false;
        bytes += written;
        count -= (size_t)written;
        at += written;
    }
    return true;
}

static bool write_header(const struct file *file, const struct chunk *chunk, int64_t end) {
    uint8_t header[HEADER_SIZE];
    chunk_encode_header(header, chunk, end);
    return write_at(file, header, sizeof header, chunk->start);
}

static bool write_padding(const struct file *file, int64_t end) {
    uint8_t head[PADDING_HEAD];
    encode_padding(head, end - file->tail);
    return write_at(file, head, sizeof head, file->tail);
}

static bool check_draft(const struct draft *draft) {
    if (draft->bytes.failed)
        errno = ENOMEM;
    return !draft->bytes.failed;
}

/* Writes all but the first `head` bytes. Until `publish` writes those, readers take the rest for
 * the inside of the old padding event. */
static bool write_body(const struct file *file, const struct draft *draft, size_t head) {
    return check_draft(draft) && write_at(file, draft->bytes.data + head, draft->bytes.size - head,
                                          draft->at + (int64_t)head);
}

static bool publish(const struct file *file, const struct draft *draft, size_t head) {
    return check_draft(draft) && write_at(file, draft->bytes.data, head, draft->at);
}

/* Restores the header, the padding and the file's size after a failed write. */
static bool repair(struct file *file) {
    if (file->needs_repair && file->end > 0 &&
        !(write_header(file, &file->chunk, file->padding_end) &&
          write_padding(file, file->padding_end)))
        return false;
    if (file->needs_repair && ftruncate(file->fd, file->end) != 0)
        return false;
    file->needs_repair = false;
    return true;
}

static bool roll_back(struct file *file) {
    int cause = errno;
    file->needs_repair = true;
    repair(file);
    errno = cause;
    return false;
}

/* Exceeding RLIMIT_FSIZE raises SIGXFSZ, which kills a JVM that is still starting. */
static int64_t within_size_limit(int64_t end) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)end)
        return (int64_t)(limit.rlim_cur / PAGE * PAGE);
    return end;
}

/* Appends pages that are each a blank chunk, so the file is valid wherever the write is cut. */
static bool append_blank_pages(const struct file *file, int64_t end) {
    struct draft page = {.at = PAGE}; /* All pages but the file's first have the same bytes. */
    put_blank_chunk(&page, &file->chunk, page.at + PAGE);
    uint8_t *batch = check_draft(&page) ? calloc(1, GROWTH_BATCH) : NULL;
    bool done = batch != NULL;
    for (size_t i = 0; done && i < GROWTH_BATCH; i += PAGE)
        memcpy(batch + i, page.bytes.data, page.bytes.size);
    for (int64_t at = file->end; done && at < end; at += GROWTH_BATCH)
        done =
            write_at(file, batch, end - at < GROWTH_BATCH ? (size_t)(end - at) : GROWTH_BATCH, at);
    free(batch);
    buffer_free(&page.bytes);
    return done;
}

/* Extends the file by one blank chunk of at least `amount` bytes, or as much as RLIMIT_FSIZE
 * allows. */
static bool grow(struct file *file, int64_t amount) {
    int64_t end = within_size_limit(file->end + (amount + PAGE - 1) / PAGE * PAGE);
    if (end <= file->end) {
        errno = EFBIG;
        return false;
    }
    struct draft draft = {.at = file->end};
    struct chunk blank = put_blank_chunk(&draft, &file->chunk, end);
    bool done = append_blank_pages(file, end) && publish(file, &draft, draft.bytes.size);
    buffer_free(&draft.bytes);
    if (!done)
        return roll_back(file);
    if (file->end == 0) {
        file->chunk = blank;
        file->tail = HEADER_SIZE;
        file->padding_end = end;
    }
    file->end = end;
    return true;
}

/* Turns the blank chunks at the file's end into more of the open chunk's padding. */
static bool merge_blank_chunks(struct file *file) {
    if (!write_header(file, &file->chunk, file->end) || !write_padding(file, file->end))
        return roll_back(file);
    file->padding_end = file->end;
    return true;
}

/* Estimates how much is written in the time that a reader takes to go through the file. */
static int64_t reserve_for(const struct file *file, size_t flush_size) {
    int64_t reserve = 8 * (int64_t)flush_size + file->end / 32;
    return reserve < RESERVE_MIN ? RESERVE_MIN : reserve > RESERVE_MAX ? RESERVE_MAX : reserve;
}

/* Makes the padding large enough for `size` bytes. New space goes through three steps: it is
 * appended as a blank chunk, merged into the padding, and written over. A reserve's worth of
 * writing lies between the steps, because the JDK's reader keeps the sizes that it saw first, and
 * fails if more than one step happens while it reads. */
static bool ensure_padding(struct file *file, size_t size) {
    if (size > FLUSH_MAX) {
        errno = EFBIG;
        return false;
    }
    int64_t needed = file->tail + (int64_t)size + SLACK, reserve = reserve_for(file, size);
    int64_t lacking = needed > file->end ? needed - file->end : 0;
    if (needed + 2 * reserve > file->end && !grow(file, lacking + 3 * reserve)) {
        /* A disk that is nearly full may still have room for this flush. */
        if (file->needs_repair || (lacking && !grow(file, lacking)))
            return false;
    }
    if (needed > file->end) {
        errno = EFBIG;
        return false;
    }
    return needed + reserve <= file->padding_end || file->padding_end == file->end ||
           merge_blank_chunks(file);
}

/* Puts a drafted chunk in the padding's place, and ends the open chunk where that one starts. */
static bool split_chunk(const struct file *file, const struct draft *draft,
                        const struct chunk *next) {
    return write_body(file, draft, PADDING_HEAD) && publish(file, draft, PADDING_HEAD) &&
           write_header(file, &file->chunk, next->start);
}

static bool start_chunk(struct file *file, const struct flush *flush) {
    struct chunk chunk = {.start_nanos = flush->start_nanos, .start_ticks = flush->start_ticks};
    struct draft draft = {.at = file->blank ? 0 : file->tail};
    reserve_header(&draft, &chunk);
    chunk_put_types(&draft.bytes, draft_end(&draft), &chunk, flush->recording_id);

    /* Room for the flush too, or a full disk would gather chunks that hold nothing. */
    size_t flush_size = flush->events->size + (flush->pool_count ? flush->pools->size : 0);
    bool done = ensure_padding(file, draft.bytes.size + flush_size + SLACK);
    int64_t tail = put_padding(&draft, file->padding_end);
    fill_header(&draft, &chunk, file->padding_end);
    if (done && file->blank)
        done = write_body(file, &draft, BLANK_MAX) && publish(file, &draft, BLANK_MAX);
    else if (done)
        done = split_chunk(file, &draft, &chunk) || roll_back(file);
    buffer_free(&draft.bytes);
    if (done) {
        file->chunk = chunk;
        file->tail = tail;
        file->blank = false;
    }
    return done;
}

static bool add_flush(struct file *file, const struct flush *flush) {
    struct chunk chunk = file->chunk;
    struct draft draft = {.at = file->tail};
    if (flush->end_ticks - chunk.start_ticks > chunk.duration)
        chunk.duration = flush->end_ticks - chunk.start_ticks;
    buffer_append(&draft.bytes, flush->events->data, flush->events->size);
    draft.bytes.failed |= flush->events->failed;
    /* The next item must lie wholly behind the old padding's head, which is written last. */
    if (draft.bytes.size < PADDING_HEAD)
        put_filler(&draft, PADDING_HEAD);
    if (flush->pool_count > 0)
        put_checkpoint(&draft, &chunk, flush->pools, flush->pool_count);

    bool done = ensure_padding(file, draft.bytes.size);
    int64_t tail = put_padding(&draft, file->padding_end);
    /* The header, which links the new pools, is written before the events are published. So no
     * event is ever visible without its pool entries. */
    done =
        done && write_body(file, &draft, PADDING_HEAD) &&
        ((write_header(file, &chunk, file->padding_end) && publish(file, &draft, PADDING_HEAD)) ||
         roll_back(file));
    buffer_free(&draft.bytes);
    if (done) {
        file->chunk = chunk;
        file->tail = tail;
    }
    return done;
}

/* Turns the padding into a blank chunk, which one ftruncate then removes. */
static void truncate_spare(struct file *file) {
    struct draft draft = {.at = file->tail};
    struct chunk blank = put_blank_chunk(&draft, &file->chunk, file->padding_end);
    if (!split_chunk(file, &draft, &blank) || ftruncate(file->fd, blank.start) != 0)
        roll_back(file);
    buffer_free(&draft.bytes);
}

static bool refuse_write(const struct file *file, struct error *err) {
    const char *remedy = errno == ENOMEM  ? "give the process more memory"
                         : errno == EFBIG ? "raise the limit on file size (ulimit -f)"
                                          : "free some space there, or choose another path";
    return error_set(err, "file=%.500s: %s; %s", file->path, strerror(errno), remedy);
}

static void release(struct file *file) {
    file_claim_close(file->fd);
    file->fd = -1;
}

/* Creates the file as a valid, empty recording. */
static bool create(struct file *file, bool overwrite, struct error *err) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    file->chunk = (struct chunk){.start_nanos = now.tv_sec * INT64_C(1000000000) + now.tv_nsec};
    file->tail = file->padding_end = file->end = 0;
    file->blank = true;
    file->needs_repair = false;
    file->fd = file_claim_open(file->path, overwrite, err);
    if (file->fd < 0)
        return false;
    if (grow(file, PAGE))
        return true;
    refuse_write(file, err);
    release(file);
    return false;
}

/* Whether someone deleted the file, or emptied it as log rotation does. */
static bool is_lost(const struct file *file) {
    struct stat status;
    if (file->fd < 0)
        return true;
    if (fstat(file->fd, &status) != 0)
        return errno == ESTALE;
    return status.st_nlink == 0 || status.st_size < file->end;
}

struct file *file_open(const char *path, bool overwrite, struct error *err) {
    struct file *file = calloc(1, sizeof *file);
    if (!file) {
        error_set(err, "file=%.500s: out of memory; give the process more", path);
        return NULL;
    }
    snprintf(file->path, sizeof file->path, "%s", path);
    if (create(file, overwrite, err))
        return file;
    free(file);
    return NULL;
}

const char *file_path(const struct file *file) { return file->path; }

int64_t file_size(const struct file *file) { return file->tail; }

size_t file_chunk_size(const struct file *file) {
    return file->blank ? 0 : (size_t)(file->tail - file->chunk.start);
}

bool file_append(struct file *file, const struct flush *flush, struct error *err) {
    if (is_lost(file)) {
        release(file);
        if (!flush->new_chunk)
            return error_set(err,
                             "file=%.500s: it was deleted or emptied; a new one takes its place",
                             file->path);
        if (!create(file, false, err))
            return false;
    }
    bool starts = flush->new_chunk || file->blank;
    if (repair(file) && (!starts || start_chunk(file, flush)) && add_flush(file, flush))
        return true;
    return refuse_write(file, err);
}

void file_close(struct file *file) {
    if (!file)
        return;
    if (!is_lost(file) && repair(file) && !file->blank)
        truncate_spare(file);
    release(file);
    free(file);
}
