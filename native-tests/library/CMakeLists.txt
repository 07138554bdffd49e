add_executable(symbols_test symbols_test.c)
target_compile_definitions(symbols_test PRIVATE SOURCE_DIR="${CMAKE_SOURCE_DIR}"
                           AGENT="$<TARGET_FILE:sampler_agent>")
target_link_libraries(symbols_test PRIVATE common cmocka)
add_dependencies(symbols_test sampler_agent)
add_test(NAME symbols_test COMMAND symbols_test)
