/* Sends profiles to a Pyroscope server. `options` select the samples, and settings->url is
 * required. Both functions print their warnings, and set *err unless they return STATUS_DONE. */
#pragma once
#include "cli/base/exit_status.h"
#include "cli/client/agent_options.h"
#include "cli/formats/convert_options.h"
#include "cli/push/settings.h"

/* Follows a running JVM, named by a pid or a part of its name, until the recording ends or a signal
 * comes. While the server is unreachable, profiles wait in a backlog. */
enum exit_status push_from_jvm(const char *jvm, const struct agent_options *agent_options,
                               const struct push_settings *settings,
                               const struct convert_options *options, struct error *err);

/* Sends recordings, and gives up after a few failures in a row. */
enum exit_status push_from_files(char *const *paths, size_t count,
                                 const struct push_settings *settings,
                                 const struct convert_options *options, struct error *err);
