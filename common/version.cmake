# Runs in every build, to generate the definition of version_string (see version.h):
#   cmake -DSOURCE=PROJECT_ROOT -DRELEASE=0.1.0 -DOUTPUT=version.c -P version.cmake
cmake_minimum_required(VERSION 3.18)

# `git archive` puts the commit's hash here, as .gitattributes asks.
set(commit "$Format:%H$")
set(suffix "")

# The test for .git keeps a copy of the sources from taking the commit of a repository around it.
if(NOT commit MATCHES "^[0-9a-f]+$" AND EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git rev-parse --verify --quiet HEAD
    WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git --no-optional-locks status --porcelain --untracked-files=no
    WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE changes ERROR_QUIET)
  if(changes)
    set(suffix .dirty)
  endif()
endif()

set(version ${RELEASE})
if(commit MATCHES "^[0-9a-f]+$")
  string(SUBSTRING ${commit} 0 7 commit)
  string(APPEND version +${commit}${suffix})
endif()

# file(CONFIGURE) leaves an unchanged file alone, so nothing is rebuilt without need.
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "#include \"common/version.h\"
const char version_string[] = \"${version}\";
")
