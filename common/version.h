/* The version of this build. The macro SAMPLER_VERSION is the release number alone, "0.1.0". */
#pragma once

/* The release number and the commit: "0.1.0+cc4df07", or "0.1.0+cc4df07.dirty" if tracked files had
 * been changed. Just "0.1.0" if the sources came from neither a git checkout nor `git archive`.
 * version.cmake generates the definition, so that a new commit recompiles no other file. */
extern const char version_string[];
