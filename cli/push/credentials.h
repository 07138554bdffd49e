/* What proves who sends. It comes from variables or the files that they name, since any user can
 * read a command line, and no message shows it. */
#pragma once
#include "common/error.h"

#define CREDENTIALS_ADVICE "SAMPLER_PUSH_TOKEN, or SAMPLER_PUSH_USER and SAMPLER_PUSH_PASSWORD"

enum { CREDENTIAL_BYTES = 16384 };

/* Each is empty unless given. */
struct credentials {
    char token[CREDENTIAL_BYTES], user[CREDENTIAL_BYTES], password[CREDENTIAL_BYTES];
};

/* Call it again to follow files that change. On failure, *credentials is as it was. */
bool credentials_read(struct credentials *credentials, struct error *err);
