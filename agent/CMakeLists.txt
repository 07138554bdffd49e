# Only the JDK's headers are needed, and any version from 11 on serves.
find_program(JAVAC javac HINTS $ENV{JAVA_HOME}/bin)
get_filename_component(javac_path "${JAVAC}" REALPATH)
get_filename_component(javac_folder "${javac_path}" DIRECTORY)
find_path(JDK_INCLUDE jvmti.h HINTS ${javac_folder}/../include REQUIRED)

sampler_folder_library(agent entry.c)
target_include_directories(agent SYSTEM PUBLIC ${JDK_INCLUDE} ${JDK_INCLUDE}/linux)
target_link_libraries(agent PUBLIC common pthread rt ${CMAKE_DL_LIBS})

add_library(sampler_agent MODULE entry.c)
target_link_libraries(sampler_agent PRIVATE agent)
# -z now: a signal handler must not run the dynamic linker. -z nodelete: handlers stay installed.
target_link_options(sampler_agent PRIVATE -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-soname,libsampler.so,--as-needed,--no-undefined,-z,now,-z,nodelete,-z,noexecstack)
set_target_properties(sampler_agent PROPERTIES OUTPUT_NAME sampler
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN"
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS sampler_agent LIBRARY DESTINATION lib)
