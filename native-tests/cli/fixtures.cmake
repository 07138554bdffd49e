add_library(cli_fixtures STATIC cli/recording.c cli/scenario.c cli/tool.c)
target_link_libraries(cli_fixtures PUBLIC cli cmocka)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  target_link_libraries(${name} PRIVATE cli_fixtures)
endforeach()

# Writes recordings with known contents, for the web tests and as seeds for the fuzzer.
add_executable(known_recording cli/known.c)
target_link_libraries(known_recording PRIVATE cli_fixtures)

# Writes the recordings that the web tests describe.
add_executable(scripted_recording cli/scripted.c)
target_link_libraries(scripted_recording PRIVATE cli_fixtures)

if(SAMPLER_FUZZ)
  add_executable(reader_fuzzer cli/jfr/fuzzer.c)
  target_link_libraries(reader_fuzzer PRIVATE cli)
  target_link_options(reader_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
