# Lets a library that is built on any glibc load on glibc 2.17 and on musl. It is linked against stub
# libraries, which define only the symbols of imports.cmake, in their old versions. musl ignores the
# versions, and takes the names of glibc's libraries to mean itself.

# sampler_import(LIBRARY VERSION SYMBOL...)
macro(sampler_import library version)
  list(APPEND libraries ${library})
  set(node GLIBC_${version})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(node GLIBC_2.17) # The first for that processor.
  endif()
  foreach(symbol ${ARGN})
    if(symbol MATCHES "^(stderr|__stack_chk_guard)$")
      string(APPEND code_of_${library} "void *${symbol};\n")
    else()
      string(APPEND code_of_${library} "void ${symbol}(void) {}\n")
    endif()
    if(NOT "${version}" STREQUAL none)
      list(APPEND nodes_of_${library} ${node})
      string(APPEND symbols_of_${library}_${node} " ${symbol};")
    endif()
  endforeach()
endmacro()
include(imports.cmake)
list(REMOVE_DUPLICATES libraries)

foreach(library ${libraries})
  set(stub ${CMAKE_CURRENT_BINARY_DIR}/${library})
  set(script "")
  list(REMOVE_DUPLICATES nodes_of_${library})
  foreach(node ${nodes_of_${library}})
    string(APPEND script "${node} {${symbols_of_${library}_${node}} };\n")
  endforeach()
  file(GENERATE OUTPUT ${stub}.c CONTENT "${code_of_${library}}")
  file(GENERATE OUTPUT ${stub}.map CONTENT "${script}")
  add_custom_command(OUTPUT ${stub} DEPENDS ${stub}.c ${stub}.map VERBATIM
    COMMAND ${CMAKE_C_COMPILER} -w -fno-builtin -fno-stack-protector -fPIC -shared -nostdlib -o ${stub} ${stub}.c
            -Wl,-soname,${library},--version-script=${stub}.map)
  list(APPEND stubs ${stub})
endforeach()
add_custom_target(libc_stubs DEPENDS ${stubs})
set(SAMPLER_LIBC_STUBS ${stubs} PARENT_SCOPE)

add_library(libc_substitutes STATIC substitutes.c)
# Or the compiler could turn a substitute into a call of itself.
target_compile_options(libc_substitutes PRIVATE -fno-builtin ${UNFORTIFIED})

# Links a library that the JVM loads, from the target's own files and the agent's archive.
function(sampler_link_portably target)
  # -z now: a signal handler must not run the dynamic linker. -z nodelete: handlers stay installed.
  target_link_options(${target} PRIVATE LINKER:--as-needed,--no-undefined
                      LINKER:-z,now,-z,nodelete,-z,noexecstack)
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON)
  # The sanitizers and a shared libunwind need this machine's C library anyway.
  if(SAMPLER_SANITIZE OR NOT SAMPLER_LIBUNWIND)
    target_link_libraries(${target} PRIVATE agent pthread rt m ${CMAKE_DL_LIBS})
    return()
  endif()
  target_link_options(${target} PRIVATE -nodefaultlibs)
  # Given the path of a stub that is not built yet, CMake would pass -lc, which finds the system's.
  list(TRANSFORM SAMPLER_LIBC_STUBS REPLACE ".*/" "-l:" OUTPUT_VARIABLE stub_flags)
  target_link_directories(${target} PRIVATE ${CMAKE_BINARY_DIR}/portable)
  # On arm64, libgcc needs a substitute, and the substitutes may need libgcc.
  target_link_libraries(${target} PRIVATE agent common libunwind ${LIBIBERTY} gcc libc_substitutes gcc ${stub_flags})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${SAMPLER_LIBC_STUBS})
  add_dependencies(${target} libc_stubs)
endfunction()
