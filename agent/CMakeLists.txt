find_path(JDK_INCLUDE jvmti.h HINTS ${javac_folder}/../include REQUIRED)

# Nothing in the agent refers to these, so from an archive they would be left out.
set(exported entry.c api/c_counters.c api/c_recording.c api/c_tags.c)
sampler_folder_library(agent ${exported})
target_include_directories(agent SYSTEM PUBLIC ${JDK_INCLUDE} ${JDK_INCLUDE}/linux)
target_link_libraries(agent PUBLIC common pthread rt m ${CMAKE_DL_LIBS})

add_library(sampler_agent MODULE ${exported})
target_link_libraries(sampler_agent PRIVATE agent)
# -z now: a signal handler must not run the dynamic linker. -z nodelete: handlers stay installed.
target_link_options(sampler_agent PRIVATE -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-soname,libsampler.so,--as-needed,--no-undefined,-z,now,-z,nodelete,-z,noexecstack)
set_target_properties(sampler_agent PROPERTIES OUTPUT_NAME sampler
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN"
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS sampler_agent LIBRARY DESTINATION lib)
install(FILES ${CMAKE_SOURCE_DIR}/include/sampler.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
