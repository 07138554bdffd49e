# A cross build is for its products. Its test programs need only be quick to compile.
if(CMAKE_CROSSCOMPILING)
  add_compile_options(-O0 -g0)
endif()

# Each NAME_test.c under FOLDER is one cmocka program, linked with the library of that folder's name.
foreach(library common agent cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${library}/*_test.c)
  sampler_keep_own_processor(sources)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_definitions(${name} PRIVATE SOURCE_DIR="${CMAKE_SOURCE_DIR}")
    target_link_libraries(${name} PRIVATE ${library} cmocka)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
  # Fixtures and extra flags of that folder's tests.
  include(${library}/fixtures.cmake OPTIONAL)
endforeach()

# AddressSanitizer goes with neither of these. Nor does a cross build: the first reads the machine
# code with this machine's tools, and ThreadSanitizer does not run under QEMU's user mode.
if(NOT SAMPLER_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_subdirectory(library)
  add_subdirectory(races)
endif()
