/* The library through which `sampler run` loads the agent: -Xrunsampler-loader:OPTIONS. */
#pragma once

/* Also the name of its folder, which is beside the agent. */
#define LOADER_NAME "sampler-loader"

/* HotSpot looks for it on this path, and appends to it what -D gives. */
#define LOADER_PATH_PROPERTY "sun.boot.library.path"

/* If this variable is set, a JVM that writes a class-data archive makes the folder that it names.
 * Such a JVM may well end without a recording. */
#define LOADER_ARCHIVE_MARK "SAMPLER_ARCHIVE_MARK"
