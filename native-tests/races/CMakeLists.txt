# The whole agent and common/ are built again under ThreadSanitizer, so that no file can be missed.
# The folders here mirror the agent's. NAME_test.c becomes the program NAME_race_test.
file(GLOB_RECURSE product CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/agent/*.c ${CMAKE_SOURCE_DIR}/common/*.c)
sampler_keep_own_processor(product)
add_library(agent_tsan STATIC ${product})
target_include_directories(agent_tsan SYSTEM PUBLIC ${JDK_INCLUDE} ${JDK_INCLUDE}/linux
                           PRIVATE ${LIBIBERTY_HEADERS})
# Without -fno-builtin, gcc expands a short memcpy in place, where the sanitizer does not see it.
target_compile_options(agent_tsan PUBLIC -fsanitize=thread -fno-builtin -O1 -g1)
# The sanitizer does not model fences, and gcc says so. Ours order reads of the JVM's memory, which
# it does not see either.
target_compile_options(agent_tsan PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_options(agent_tsan PUBLIC -fsanitize=thread)
# From the usual `common`, only the generated version string is left to take.
target_link_libraries(agent_tsan PUBLIC libunwind common pthread rt m ${CMAKE_DL_LIBS} cmocka)

add_library(race_support STATIC fake_jvm.c shared_descriptors.c)
target_link_libraries(race_support PUBLIC agent_tsan)
target_link_options(race_support PUBLIC
                    -Wl,--wrap=descriptor_table_run_private,-u,__wrap_descriptor_table_run_private)

# The sanitizer of gcc 12 cannot start where the kernel randomises addresses widely. A container
# may forbid turning that off.
set(launcher setarch ${CMAKE_HOST_SYSTEM_PROCESSOR} --addr-no-randomize)
execute_process(COMMAND ${launcher} true RESULT_VARIABLE refused OUTPUT_QUIET ERROR_QUIET)
if(refused)
  set(launcher "")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.c)
foreach(source ${sources} ../agent/base/queue_test.c)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE _test _race_test name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE race_support)
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${name}>)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "TSAN_OPTIONS=halt_on_error=1 atexit_sleep_ms=0")
endforeach()
target_link_options(modules_race_test PRIVATE -Wl,--wrap=dl_iterate_phdr,--wrap=strdup)
target_link_options(code_names_race_test PRIVATE -Wl,--wrap=code_find,--wrap=code_name)
target_link_options(sampling_race_test PRIVATE
                    -Wl,--wrap=__sigaction,--wrap=walk_interrupted,--wrap=walk_blocked
                    -Wl,--wrap=walk_note_system_call)
target_link_options(controller_race_test PRIVATE -Wl,--wrap=__sigaction,--wrap=walk_interrupted
                    -Wl,--wrap=jvm_connection_await,--wrap=jvm_connection_attach,--wrap=jvm_set_event
                    -Wl,--wrap=jvmti_events_enable,--wrap=method_ids_make_all,--wrap=java_clients_find
                    -Wl,--wrap=thread_discovery_add_java_threads)
add_library(sanitized_sigaction OBJECT sanitized_sigaction.c)
target_link_libraries(sampling_race_test PRIVATE sanitized_sigaction)
target_link_libraries(controller_race_test PRIVATE sanitized_sigaction)
target_link_options(safepoint_log_race_test PRIVATE
                    -Wl,--wrap=perf_counters_find,--wrap=jvm_imports_hook,--wrap=walk_callers
                    -Wl,--wrap=vm_waits_of_semaphore,--wrap=vm_waits_is_on_init_lock
                    -Wl,--wrap=collector_is_concurrent,--wrap=collector_is_idle)
target_link_options(live_race_test PRIVATE -Wl,--wrap=g1_load,--wrap=g1_is_humongous)
target_link_options(virtual_waits_race_test PRIVATE ${SIMULATED_VIRTUAL_THREADS})
target_link_options(classes_race_test PRIVATE -Wl,--wrap=flags_size,--wrap=memory_pools_fit
                    -Wl,--wrap=memory_pools_open,--wrap=memory_pools_read)

# Or clang-tidy would go through each of their files twice.
set_target_properties(agent_tsan queue_race_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
