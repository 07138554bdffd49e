set(CURSES_NEED_NCURSES ON)
set(CURSES_NEED_WIDE ON)
find_package(Curses REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DW dw REQUIRED)
find_library(JSON_C json-c REQUIRED)
find_library(PROTOBUF_C protobuf-c REQUIRED)
# Only its header: push loads the library when it runs.
find_path(CURL_HEADERS curl/curl.h REQUIRED)
include(generate.cmake)

sampler_folder_library(cli main.c)
target_sources(cli PRIVATE ${generated_sources})
target_compile_definitions(cli PRIVATE PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}" NCURSES_WIDECHAR=1)
target_include_directories(cli SYSTEM PRIVATE ${CURSES_INCLUDE_DIRS} ${CURL_HEADERS}
  ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cli PUBLIC common ${CURSES_LIBRARIES} ZLIB::ZLIB ${DW} ${JSON_C} ${PROTOBUF_C}
  resolv m ${CMAKE_DL_LIBS})

add_executable(sampler main.c)
target_link_libraries(sampler PRIVATE cli)
target_link_options(sampler PRIVATE LINKER:--as-needed)
install(TARGETS sampler RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
