/* Sends requests to Pyroscope's /ingest, one at a time. Only ingest_wait blocks. */
#pragma once
#include "cli/push/batch.h"
#include "cli/push/credentials.h"
#include "cli/push/libcurl.h"
#include "cli/push/settings.h"

struct ingest {
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    struct credentials credentials;
    struct buffer url; /* Its first `url_size` bytes are the same in each request. */
    size_t url_size;
    bool is_busy;
    char failure[CURL_ERROR_SIZE], reply[256];
};

enum answer_kind {
    ANSWER_ACCEPTED,
    ANSWER_BUSY,          /* The server asks us to retry later. */
    ANSWER_UNREACHABLE,   /* No answer came. */
    ANSWER_MISCONFIGURED, /* No profile will get through: a wrong address, certificate or secret. */
    ANSWER_REFUSED,       /* The server will never take this profile. */
};

struct answer {
    enum answer_kind kind;
    int64_t retry_after; /* In nanoseconds; 0 unless the server says. */
    struct error cause;
};

/* Call libcurl_load first. Checks the settings and the credentials, and sends nothing. Call
 * ingest_close whether or not it succeeds. */
bool ingest_open(struct ingest *ingest, const struct push_settings *settings, const char *series,
                 struct error *err);
void ingest_close(struct ingest *ingest);

/* Starts a request. The batch's bytes must stay valid until the answer comes, or until
 * ingest_close. Fails when out of memory. */
bool ingest_begin(struct ingest *ingest, const struct batch *batch);

/* Makes progress on the request. Returns true once, with *answer set, when it has ended. */
bool ingest_step(struct ingest *ingest, struct answer *answer);

/* Waits until the request can make progress, one of the descriptors (or -1) is readable, or `nanos`
 * have passed. */
void ingest_wait(struct ingest *ingest, int fd, int other_fd, int64_t nanos);
