#include "cli/push/libcurl.h"

#include "cli/base/installation.h"
#include "wrapper/wrapper.h"
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#define REMEDY "install libcurl 7.66 or later (libcurl4 on Debian)"

struct libcurl curl;

/* Prefers the system's, which gets the system's updates. On the bundled glibc, the loader's path
 * leads to the bundled one first. */
static void *open_library(struct error *err) {
    char bundled[PATH_MAX];
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (library)
        return library;
    error_set(err, "push needs libcurl: %s; " REMEDY, dlerror());
    library = dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
    if (!library && installation_find(WRAPPER_BUNDLE "/curl/bundled_curl.so", bundled))
        library = dlopen(bundled, RTLD_LAZY);
    return library;
}

bool libcurl_load(struct error *err) {
#define AS_ROW(name) {"curl_" #name, offsetof(struct libcurl, name)},
    static const struct {
        const char *name;
        size_t offset;
    } rows[] = {LIBCURL_FUNCTIONS(AS_ROW)};

    void *library = open_library(err);
    if (!library)
        return false;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        void *function = dlsym(library, rows[i].name);
        if (!function)
            return error_set(err, "libcurl lacks %s; " REMEDY, rows[i].name);
        memcpy((char *)&curl + rows[i].offset, &function, sizeof function);
    }
    CURLcode code = curl.global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK ||
           error_set(err, "libcurl cannot start: %s; " REMEDY, curl.easy_strerror(code));
}
