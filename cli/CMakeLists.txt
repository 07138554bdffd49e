sampler_folder_library(cli main.c)
target_link_libraries(cli PUBLIC common)

add_executable(sampler main.c)
target_link_libraries(sampler PRIVATE cli)
install(TARGETS sampler RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
