/* The library through which `sampler run` loads the agent: -Xrunsampler-loader:OPTIONS. */
#pragma once

/* The library's name, and that of its folder, which lies next to libsampler.so. */
#define LOADER_NAME "sampler-loader"

/* HotSpot looks for -Xrun libraries on this property's path. A value from -D is appended to the
 * path. */
#define LOADER_PATH_PROPERTY "sun.boot.library.path"

/* If this environment variable is set, a JVM that writes a class-data archive creates the folder
 * that it names. That tells `sampler run` why such a JVM may have left no recording. */
#define LOADER_ARCHIVE_MARK "SAMPLER_ARCHIVE_MARK"
