#include "agent/lifecycle/defaults.h"

#include "agent/lifecycle/status.h"
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct options defaults;

void defaults_set(const struct options *options) {
    pthread_mutex_lock(&lock);
    defaults = *options;
    pthread_mutex_unlock(&lock);
    status_set_defaults(options);
}

void defaults_set_control(const char *folder) {
    pthread_mutex_lock(&lock);
    snprintf(defaults.control, sizeof defaults.control, "%s", folder);
    pthread_mutex_unlock(&lock);
}

bool defaults_apply(const char *preset, const char *text, struct options *options,
                    struct error *err) {
    struct options typed;
    options_init(&typed);
    pthread_mutex_lock(&lock);
    *options = defaults;
    pthread_mutex_unlock(&lock);
    if (!options_parse(&typed, text, err))
        return false;
    options->keeps_existing_file = !options_has(&typed, "file");
    return options_override(options, preset, err) && options_override(options, text, err);
}
