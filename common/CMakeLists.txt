add_compile_options(${UNFORTIFIED})

sampler_folder_library(common)

# Take only the demanglers from libiberty. Their files, cp-demangle.c, cp-demint.c and rust-demangle.c,
# may be linked into any program. Other parts are under the plain LGPL or GPL.
find_path(LIBIBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)
find_library(LIBIBERTY libiberty.a REQUIRED)
target_include_directories(common SYSTEM PRIVATE ${LIBIBERTY_HEADERS})
target_link_libraries(common PUBLIC ${LIBIBERTY})

set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.c)
add_custom_target(version BYPRODUCTS ${version_source} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_SOURCE_DIR} -DRELEASE=${PROJECT_VERSION}
          -DOUTPUT=${version_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/version.cmake)
target_sources(common PRIVATE ${version_source})
add_dependencies(common version)
