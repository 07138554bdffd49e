sampler_folder_library(common)
# libsupc++ is a static archive, of which only __cxa_demangle is taken.
target_link_libraries(common PUBLIC supc++)

set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.c)
add_custom_target(version BYPRODUCTS ${version_source} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_SOURCE_DIR} -DRELEASE=${PROJECT_VERSION}
          -DOUTPUT=${version_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/version.cmake)
target_sources(common PRIVATE ${version_source})
add_dependencies(common version)
