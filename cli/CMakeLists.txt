set(CURSES_NEED_NCURSES ON)
set(CURSES_NEED_WIDE ON)
find_package(Curses REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DW dw REQUIRED)
find_library(ELF elf REQUIRED)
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
target_link_libraries(cli PUBLIC common ${CURSES_LIBRARIES} ZLIB::ZLIB ${DW} ${ELF} ${JSON_C} ${PROTOBUF_C}
  resolv m ${CMAKE_DL_LIBS})

add_executable(sampler main.c)
target_link_libraries(sampler PRIVATE cli)
target_link_options(sampler PRIVATE LINKER:--as-needed,--disable-new-dtags)
# Where a package carries libraries. Unlike RUNPATH, RPATH also serves the libraries that those need.
set_target_properties(sampler PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib/sampler")
install(TARGETS sampler RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})

if(NOT SAMPLER_SANITIZE)
  add_custom_command(OUTPUT sampler.1 sampler.bash DEPENDS sampler
    COMMAND sampler --man > sampler.1
    COMMAND sampler --completion > sampler.bash)
  add_custom_target(manual ALL DEPENDS sampler.1 sampler.bash)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sampler.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sampler.bash RENAME sampler
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
