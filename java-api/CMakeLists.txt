# sampler.jar, with the agent inside, and its Javadoc.
find_program(JAR jar HINTS ${javac_folder} REQUIRED)
find_program(JAVADOC javadoc HINTS ${javac_folder} REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS sampler/*.java)
set(contents ${CMAKE_CURRENT_BINARY_DIR}/contents)
set(native ${contents}/sampler/linux-${CMAKE_SYSTEM_PROCESSOR})
set(jar ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sampler.jar)
set(javadoc_jar ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sampler-javadoc.jar)

if(SAMPLER_WERROR)
  set(strictness -Werror -Xdoclint:all/protected)
endif()

add_custom_command(OUTPUT classes.stamp DEPENDS ${sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${contents}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${native}
  COMMAND ${JAVAC} --release 8 -g -encoding UTF-8 -Xlint:all,-options ${strictness} -d ${contents} ${sources}
  COMMAND ${CMAKE_COMMAND} -E touch classes.stamp)
configure_file(MANIFEST.MF.in MANIFEST.MF)
configure_file(pom.xml.in pom.xml)
add_custom_command(OUTPUT ${jar} DEPENDS classes.stamp sampler_agent VERBATIM
  COMMAND ${CMAKE_STRIP} --strip-debug -o ${native}/libsampler.so $<TARGET_FILE:sampler_agent>
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_BINARY_DIR}/licences ${contents}/META-INF/licences
  COMMAND ${JAR} cfm ${jar} MANIFEST.MF -C ${contents} .)
add_custom_command(OUTPUT ${javadoc_jar} DEPENDS ${sources} VERBATIM
  COMMAND ${JAVADOC} -quiet -notimestamp -encoding UTF-8 -Xdoclint:none -d javadoc ${sources}
  COMMAND ${JAR} cf ${javadoc_jar} -C javadoc .)
add_custom_target(java_api ALL DEPENDS ${jar} ${javadoc_jar})
install(FILES ${jar} ${javadoc_jar} DESTINATION lib)
