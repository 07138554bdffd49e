set(CURSES_NEED_NCURSES ON)
set(CURSES_NEED_WIDE ON)
find_package(Curses REQUIRED)
find_library(JSON_C json-c REQUIRED)

sampler_folder_library(cli main.c)
target_compile_definitions(cli PRIVATE PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}" NCURSES_WIDECHAR=1)
target_include_directories(cli SYSTEM PRIVATE ${CURSES_INCLUDE_DIRS})
target_link_libraries(cli PUBLIC common ${CURSES_LIBRARIES} ${JSON_C} ${CMAKE_DL_LIBS})

add_executable(sampler main.c)
target_link_libraries(sampler PRIVATE cli)
target_link_options(sampler PRIVATE LINKER:--as-needed)
install(TARGETS sampler RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
