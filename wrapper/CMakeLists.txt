# Only the packages have these two, so a plain build needs neither a static libc nor libcurl itself.
add_executable(wrapper EXCLUDE_FROM_ALL wrapper.c)
set(loader_of_x86_64 /lib64/ld-linux-x86-64.so.2)
set(loader_of_aarch64 /lib/ld-linux-aarch64.so.1)
target_compile_definitions(wrapper PRIVATE SYSTEM_LOADER="${loader_of_${CMAKE_SYSTEM_PROCESSOR}}")
target_link_options(wrapper PRIVATE -static-pie)
set_target_properties(wrapper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A library without code. Opening it loads libcurl, and all that libcurl needs, from its own folder.
file(GENERATE OUTPUT bundled_curl.c CONTENT "typedef int nothing;\n")
add_library(bundled_curl MODULE EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/bundled_curl.c)
target_link_libraries(bundled_curl PRIVATE curl)
target_link_options(bundled_curl PRIVATE LINKER:--no-as-needed,--disable-new-dtags)
set_target_properties(bundled_curl PROPERTIES PREFIX "" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN"
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
