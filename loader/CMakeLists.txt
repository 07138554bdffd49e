# It has a folder to itself, since that goes on the search paths of every JVM of `sampler run`.
add_library(sampler_loader MODULE loader.c)
target_link_libraries(sampler_loader PRIVATE agent)
target_link_options(sampler_loader PRIVATE -static-libgcc
  LINKER:--as-needed,--no-undefined,--exclude-libs,ALL,-z,now,-z,nodelete,-z,noexecstack)
set_target_properties(sampler_loader PROPERTIES OUTPUT_NAME sampler-loader
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sampler-loader)
install(TARGETS sampler_loader LIBRARY DESTINATION lib/sampler-loader)
