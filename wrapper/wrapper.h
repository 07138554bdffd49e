/* The wrapper is bin/sampler in a package. It starts the tool on a C library that is new enough. */
#pragma once

/* The bundled libraries and data, from the package's root. */
#define WRAPPER_BUNDLE "lib/sampler"

/* Holds the value of LD_PRELOAD while the tool starts on the bundled glibc, in which a library that
 * was built for musl would not load. The tool puts the value back, for the programs that it runs.
 */
#define WRAPPER_SAVED_PRELOAD "SAMPLER_SAVED_PRELOAD"
