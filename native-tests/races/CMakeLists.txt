# What threads share is built again under ThreadSanitizer. The rest comes from the usual archive.
set(shared_sources base/queue.c base/wakeup.c calls/call_counts.c calls/methods.c counters/slots.c
    hotspot/alias.c jfr/chunk_image.c lifecycle/writer_request.c model/threads.c output/ring.c
    symbols/modules.c unwind/unwind_rule.c)
list(TRANSFORM shared_sources PREPEND ${CMAKE_SOURCE_DIR}/agent/)
add_library(raced OBJECT ${shared_sources} ${CMAKE_SOURCE_DIR}/common/buffer.c
            ${CMAKE_SOURCE_DIR}/common/map.c)
target_compile_options(raced PUBLIC -fsanitize=thread)
target_link_options(raced PUBLIC -fsanitize=thread)
target_link_libraries(raced PUBLIC agent cmocka)

# The sanitizer of gcc 12 cannot start where the kernel randomises addresses widely. A container
# may forbid turning that off.
set(launcher setarch ${CMAKE_HOST_SYSTEM_PROCESSOR} --addr-no-randomize)
execute_process(COMMAND ${launcher} true RESULT_VARIABLE refused OUTPUT_QUIET ERROR_QUIET)
if(refused)
  set(launcher "")
endif()

file(GLOB sources CONFIGURE_DEPENDS *_test.c)
foreach(source ${sources} ../agent/base/queue_test.c)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE _test _race_test name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE raced)
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${name}>)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endforeach()
target_link_options(modules_race_test PRIVATE -Wl,--wrap=dl_iterate_phdr,--wrap=strdup)

# Or clang-tidy would go through each of their files twice.
set_target_properties(raced queue_race_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
