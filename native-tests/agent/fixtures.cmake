target_link_options(call_clock_test PRIVATE -Wl,--wrap=kernel_file_read)
target_link_options(vm_waits_test PRIVATE -Wl,--wrap=fault_guard_install,--wrap=collector_is_shenandoah)
target_link_options(dispatch_test PRIVATE -Wl,--wrap=writer_add,--wrap=jvm_call_thread_ask)
target_link_options(file_test PRIVATE -Wl,--wrap=pwrite,--wrap=ftruncate)
target_link_options(outputs_test PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=write)

# One source, built into the libraries that elf_symbols_test loads, replaces and damages.
function(sampler_symbols_fixture name function)
  add_library(${name} MODULE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fixtures/symbols.c)
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${name} PRIVATE EXPORTED=${function})
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  # The tests change the first page, so it must hold no code. That is the default only on x86-64.
  target_link_options(${name} PRIVATE -Wl,--build-id,-z,separate-code ${ARGN})
  string(TOUPPER ${name} macro)
  target_compile_definitions(elf_symbols_test PRIVATE ${macro}="$<TARGET_FILE:${name}>")
  add_dependencies(elf_symbols_test ${name})
endfunction()
sampler_symbols_fixture(symbols_whole first_version -Wl,--hash-style=gnu)
sampler_symbols_fixture(symbols_other other_version -Wl,--hash-style=gnu)
sampler_symbols_fixture(symbols_stripped first_version -Wl,--hash-style=sysv -s)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # glibc does not sign the slots, so nothing may call through them: hence no start files.
  sampler_symbols_fixture(symbols_long_plt first_version -Wl,-z,pac-plt -nostartfiles)
endif()

# Two libraries for walk_test with the same code at the same offsets, but frames of other sizes.
function(sampler_chain_fixture name frame_bytes)
  add_library(${name} MODULE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fixtures/chain.c)
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${name} PRIVATE FRAME_BYTES=${frame_bytes})
  target_compile_options(${name} PRIVATE -O2 -fomit-frame-pointer -fno-sanitize=all)
  target_link_options(${name} PRIVATE -Wl,--build-id)
  string(TOUPPER ${name} macro)
  target_compile_definitions(walk_test PRIVATE ${macro}="$<TARGET_FILE:${name}>")
  add_dependencies(walk_test ${name})
endfunction()
sampler_chain_fixture(chain_first 256)
sampler_chain_fixture(chain_second 512)

target_link_options(rewrite_failure_test PRIVATE -Wl,--wrap=realloc,--wrap=calloc)
if(SAMPLER_FUZZ)
  # The rewriter alone, so that fuzzing does not wait for the rest of the agent to be built.
  file(GLOB rewriter_sources CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/agent/bytecode/*.c)
  list(FILTER rewriter_sources EXCLUDE REGEX /assembler.c$)
  add_library(rewriter STATIC ${rewriter_sources})
  target_link_libraries(rewriter PUBLIC common)
  set_target_properties(rewrite_test rewrite_failure_test timing_test PROPERTIES LINK_LIBRARIES "rewriter;cmocka")
  add_executable(class_fuzzer agent/bytecode/class_fuzzer.c)
  target_link_libraries(class_fuzzer PRIVATE rewriter)
  target_link_options(class_fuzzer PRIVATE -fsanitize=fuzzer)
endif()

# See simulated_threads.h.
target_link_options(blocked_test PRIVATE -Wl,--wrap=clock_gettime,--wrap=proc_task_read_schedule
                    -Wl,--wrap=proc_task_read_switches
                    -Wl,--wrap=java_thread_signature,--wrap=blocked_location_find)

# See simulated_virtual.h. The test in races/ needs the same.
set(SIMULATED_VIRTUAL_THREADS -Wl,--wrap=heap_begin,--wrap=thread_containers_open
    -Wl,--wrap=thread_containers_visit,--wrap=thread_containers_visit_thread
    -Wl,--wrap=thread_containers_prefetch,--wrap=virtual_thread_is,--wrap=virtual_thread_id
    -Wl,--wrap=virtual_thread_next_id,--wrap=virtual_thread_is_in_use
    -Wl,--wrap=virtual_look_briefly,--wrap=virtual_look_closely)
target_link_options(virtual_waits_test PRIVATE ${SIMULATED_VIRTUAL_THREADS}
                    -Wl,--wrap=clock_gettime,--wrap=current_thread_random)
