target_link_options(buffer_test PRIVATE -Wl,--wrap=realloc)
target_link_options(map_test PRIVATE -Wl,--wrap=calloc)
target_compile_definitions(version_test PRIVATE CMAKE="${CMAKE_COMMAND}")
