/* The credentials for the server. They come from environment variables, or files that those name,
 * because any user can read a command line. No message shows them. */
#pragma once
#include "common/error.h"

#define CREDENTIALS_ADVICE "SAMPLER_PUSH_TOKEN, or SAMPLER_PUSH_USER and SAMPLER_PUSH_PASSWORD"

enum { CREDENTIAL_BYTES = 16384 };

/* Each is empty unless given. */
struct credentials {
    char token[CREDENTIAL_BYTES], user[CREDENTIAL_BYTES], password[CREDENTIAL_BYTES];
};

/* Call it again to pick up files that have changed. On failure, *credentials is unchanged. */
bool credentials_read(struct credentials *credentials, struct error *err);
