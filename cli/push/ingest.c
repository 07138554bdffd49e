#include "cli/push/ingest.h"

#include "cli/base/name.h"
#include "common/ascii.h"
#include "common/units.h"
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define PATH "/ingest"
#define LONGEST_RETRY_AFTER (10 * MINUTE)

enum { CONNECT_SECONDS = 10, REQUEST_SECONDS = 30 };

static bool is_loopback(const char *host) {
    return ascii_same(host, "localhost") || strcmp(host, "[::1]") == 0 ||
           (ascii_after(host, "127.") && !host[strspn(host, ASCII_DIGITS ".")]);
}

static bool check_url(const struct ingest *ingest, const char *url, struct error *err) {
    /* User info and a query can both hold a secret, so the message leaves the URL out. */
    if (strpbrk(url, "@?#"))
        return error_set(err,
                         "--url: has %s, and any user can read a command line; give only the "
                         "server's address, and set " CREDENTIALS_ADVICE,
                         strchr(url, '@') ? "credentials in it" : "a query or a fragment");
    bool is_plain = ascii_after(url, "http://");
    CURLU *parts = curl.url();
    char *host = NULL;
    bool is_valid = (is_plain || ascii_after(url, "https://")) && parts &&
                    !strpbrk(url, ASCII_SPACES) &&
                    curl.url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                    curl.url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK;
    if (is_valid && is_plain && !is_loopback(host) &&
        (*ingest->credentials.token || *ingest->credentials.user))
        fputs("sampler: warning: with http://, the credentials cross the network in the clear; use "
              "https://\n",
              stderr);
    curl.free(host);
    curl.url_cleanup(parts);
    return is_valid || error_set(err,
                                 "--url %.200s: is no server's address; use http://HOST:PORT or "
                                 "https://HOST",
                                 url);
}

static bool format_url(struct ingest *ingest, const char *url, const char *series) {
    size_t size = strlen(url);
    while (url[size - 1] == '/')
        size--;
    const char *path = strchr(strstr(url, "//") + 2, '/'), *last = url + size - strlen(PATH);
    if (path && last >= path && strncmp(last, PATH, strlen(PATH)) == 0)
        size -= strlen(PATH);
    char *name = curl.easy_escape(ingest->easy, series, 0);
    if (!name)
        return false;
    buffer_append(&ingest->url, url, size);
    buffer_append_text(&ingest->url, PATH "?format=pprof&spyName=sampler&name=");
    buffer_append_text(&ingest->url, name);
    ingest->url_size = ingest->url.size;
    curl.free(name);
    return !ingest->url.failed;
}

static bool add_header(struct ingest *ingest, const char *line) {
    struct curl_slist *longer = curl.slist_append(ingest->headers, line);
    if (longer)
        ingest->headers = longer;
    return longer;
}

static bool add_tenant(struct ingest *ingest, const char *tenant, struct error *err) {
    char line[sizeof "X-Scope-OrgID: " + 150];
    bool is_valid = (size_t)snprintf(line, sizeof line, "X-Scope-OrgID: %s", tenant) < sizeof line;
    for (const char *at = tenant; *at; at++)
        is_valid &= *at > ' ' && *at <= '~';
    if (!is_valid)
        return error_set(err,
                         "--tenant %.200s: is no tenant's id; use up to 150 ASCII letters, digits "
                         "and marks, with no space",
                         tenant);
    return add_header(ingest, line) || error_set(err, "out of memory");
}

/* Keeps the start of the reply, which says why a profile was refused. */
static size_t keep_reply(char *bytes, size_t unit, size_t count, void *context) {
    struct ingest *ingest = context;
    size_t used = strlen(ingest->reply);
    snprintf(ingest->reply + used, sizeof ingest->reply - used, "%.*s", (int)count, bytes);
    return unit * count;
}

/* The bundled libcurl knows only Debian's place for the system's certificates, which Alpine shares.
 * Returns their file if it is elsewhere, or NULL. */
static const char *find_other_certificates(void) {
    static const char *const places[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* RHEL, Amazon Linux */
        "/etc/ssl/ca-bundle.pem",             /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (access(places[i], R_OK) == 0)
            return i ? places[i] : NULL;
    return NULL;
}

bool ingest_open(struct ingest *ingest, const struct push_settings *settings, const char *series,
                 struct error *err) {
    *ingest = (struct ingest){.multi = curl.multi_init(), .easy = curl.easy_init()};
    if (!credentials_read(&ingest->credentials, err) || !check_url(ingest, settings->url, err) ||
        (settings->tenant && !add_tenant(ingest, settings->tenant, err)))
        return false;
    if (settings->ca_file && access(settings->ca_file, R_OK) != 0)
        return error_set(err, "--ca-file %s: %s; name a file of PEM certificates",
                         settings->ca_file, strerror(errno));
    CURL *easy = ingest->easy;
    const char *trusted = settings->ca_file ? settings->ca_file : find_other_certificates();
    /* libcurl's defaults verify the certificate and its name, and follow no redirect. */
    bool fits = ingest->multi && easy && format_url(ingest, settings->url, series) &&
                add_header(ingest, "Content-Type: application/octet-stream") &&
                add_header(ingest, "Expect:") &&
                !curl.easy_setopt(easy, CURLOPT_HTTPHEADER, ingest->headers) &&
                !curl.easy_setopt(easy, CURLOPT_USERAGENT, "sampler/" SAMPLER_VERSION) &&
                !curl.easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS) &&
                !curl.easy_setopt(easy, CURLOPT_TIMEOUT, (long)REQUEST_SECONDS) &&
                !curl.easy_setopt(easy, CURLOPT_ERRORBUFFER, ingest->failure) &&
                !curl.easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_reply) &&
                !curl.easy_setopt(easy, CURLOPT_WRITEDATA, ingest) &&
                !(trusted && curl.easy_setopt(easy, CURLOPT_CAINFO, trusted));
    /* Also distrust the system's folder of certificates. This fails, harmlessly, with a TLS library
     * that has none. */
    if (fits && settings->ca_file)
        curl.easy_setopt(easy, CURLOPT_CAPATH, NULL);
    return fits || error_set(err, "libcurl cannot set up a request: it lacks memory or TLS");
}

void ingest_close(struct ingest *ingest) {
    if (ingest->is_busy)
        curl.multi_remove_handle(ingest->multi, ingest->easy);
    curl.easy_cleanup(ingest->easy);
    curl.multi_cleanup(ingest->multi);
    curl.slist_free_all(ingest->headers);
    buffer_free(&ingest->url);
}

static bool set_credentials(struct ingest *ingest) {
    const struct credentials *known = &ingest->credentials;
    struct error unused; /* If a file is just being replaced, its previous value is used. */
    credentials_read(&ingest->credentials, &unused);
    if (*known->token)
        return !curl.easy_setopt(ingest->easy, CURLOPT_HTTPAUTH, CURLAUTH_BEARER) &&
               !curl.easy_setopt(ingest->easy, CURLOPT_XOAUTH2_BEARER, known->token);
    return !*known->user || (!curl.easy_setopt(ingest->easy, CURLOPT_USERNAME, known->user) &&
                             !curl.easy_setopt(ingest->easy, CURLOPT_PASSWORD, known->password));
}

bool ingest_begin(struct ingest *ingest, const struct batch *batch) {
    char times[64];
    int size = snprintf(times, sizeof times, "&from=%" PRIu64 "&until=%" PRIu64,
                        batch->time.from / SECOND, (batch->time.to - 1) / SECOND + 1);
    ingest->url.size = ingest->url_size;
    buffer_append(&ingest->url, times, (size_t)size + 1);
    *ingest->failure = *ingest->reply = '\0';
    ingest->is_busy = !ingest->url.failed && set_credentials(ingest) &&
                      !curl.easy_setopt(ingest->easy, CURLOPT_URL, ingest->url.data) &&
                      !curl.easy_setopt(ingest->easy, CURLOPT_POSTFIELDSIZE, (long)batch->size) &&
                      !curl.easy_setopt(ingest->easy, CURLOPT_POSTFIELDS, batch->bytes) &&
                      !curl.multi_add_handle(ingest->multi, ingest->easy);
    return ingest->is_busy;
}

static void classify_failure(const struct ingest *ingest, CURLcode code, struct answer *answer) {
    bool is_untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    answer->kind = is_untrusted ? ANSWER_MISCONFIGURED : ANSWER_UNREACHABLE;
    error_set(&answer->cause, "%s; %s",
              *ingest->failure ? ingest->failure : curl.easy_strerror(code),
              is_untrusted ? "check the host in --url, or give the certificate that vouches for it "
                             "with --ca-file"
                           : "check --url, and that the server is up");
}

static void classify_reply(struct ingest *ingest, struct answer *answer) {
    long status = 0;
    curl_off_t seconds = 0;
    curl.easy_getinfo(ingest->easy, CURLINFO_RESPONSE_CODE, &status);
    curl.easy_getinfo(ingest->easy, CURLINFO_RETRY_AFTER, &seconds);
    if (seconds > 0)
        answer->retry_after =
            seconds < LONGEST_RETRY_AFTER / SECOND ? seconds * SECOND : LONGEST_RETRY_AFTER;
    const char *remedy = status == 401 || status == 403
                             ? "; check --tenant, and " CREDENTIALS_ADVICE
                         : status == 407     ? "; check the credentials in the proxy's variable"
                         : status / 100 == 3 ? "; give the address that it redirects to in --url"
                         : status == 404 || status == 405 ? "; check that --url is Pyroscope's"
                                                          : "";
    answer->kind = status / 100 == 2                                 ? ANSWER_ACCEPTED
                   : status == 408 || status == 429 || status >= 500 ? ANSWER_BUSY
                   : *remedy                                         ? ANSWER_MISCONFIGURED
                                                                     : ANSWER_REFUSED;
    char *reply = ingest->reply;
    reply[strcspn(reply, "\r\n")] = '\0';
    name_clean(reply);
    error_set(&answer->cause, "the server answered %ld%s%s%s%s", status, *reply ? " (" : "", reply,
              *reply ? ")" : "", remedy);
}

bool ingest_step(struct ingest *ingest, struct answer *answer) {
    int count;
    curl.multi_perform(ingest->multi, &count);
    const CURLMsg *message = curl.multi_info_read(ingest->multi, &count);
    if (!message)
        return false;
    *answer = (struct answer){0};
    if (message->data.result == CURLE_OK)
        classify_reply(ingest, answer);
    else
        classify_failure(ingest, message->data.result, answer);
    curl.multi_remove_handle(ingest->multi, ingest->easy);
    ingest->is_busy = false;
    return true;
}

void ingest_wait(struct ingest *ingest, int fd, int other_fd, int64_t nanos) {
    struct curl_waitfd fds[] = {{fd, CURL_WAIT_POLLIN, 0}, {other_fd, CURL_WAIT_POLLIN, 0}};
    curl.multi_poll(ingest->multi, fds, sizeof fds / sizeof *fds,
                    (int)((nanos + MILLISECOND - 1) / MILLISECOND), NULL);
}
