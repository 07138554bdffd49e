add_compile_options(${UNFORTIFIED})

# It has a folder to itself, since that goes on the search paths of every JVM of `sampler run`.
add_library(sampler_loader MODULE loader.c)
sampler_link_portably(sampler_loader)
# The loader writes to its symbol table, so no code may share a page with that.
target_link_options(sampler_loader PRIVATE LINKER:-z,separate-code,--exclude-libs,ALL)
set_target_properties(sampler_loader PROPERTIES OUTPUT_NAME sampler-loader
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sampler-loader)
install(TARGETS sampler_loader LIBRARY DESTINATION lib/sampler-loader)
