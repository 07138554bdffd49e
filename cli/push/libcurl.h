/* Loads libcurl on demand. Linking it and its thirty libraries would slow the start of every
 * command. */
#pragma once
#include "common/error.h"
#include <curl/curl.h>

/* clang-format off */
#define LIBCURL_FUNCTIONS(X)                                                                      \
    X(global_init) X(free) X(slist_append) X(slist_free_all)                                      \
    X(easy_init) X(easy_setopt) X(easy_getinfo) X(easy_escape) X(easy_strerror) X(easy_cleanup)   \
    X(multi_init) X(multi_add_handle) X(multi_remove_handle) X(multi_perform) X(multi_poll)       \
    X(multi_info_read) X(multi_cleanup) X(url) X(url_set) X(url_get) X(url_cleanup)
/* clang-format on */

/* curl.NAME is curl_NAME, once libcurl_load has succeeded. */
extern struct libcurl {
#define AS_POINTER(name) __typeof__(curl_##name) *(name);
    LIBCURL_FUNCTIONS(AS_POINTER)
#undef AS_POINTER
} curl;

/* Fills in `curl`. The library is never unloaded. */
bool libcurl_load(struct error *err);
