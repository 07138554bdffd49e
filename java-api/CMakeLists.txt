# sampler.jar, with the agent and the libraries that it opens inside, and its Javadoc.
find_program(JAR jar HINTS ${javac_folder} REQUIRED)
find_program(JAVADOC javadoc HINTS ${javac_folder} REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS sampler/*.java)
set(contents ${CMAKE_CURRENT_BINARY_DIR}/contents)
set(native ${contents}/sampler/linux-${CMAKE_SYSTEM_PROCESSOR})
set(jar ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sampler.jar)
set(javadoc_jar ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sampler-javadoc.jar)

foreach(name libunwind-${CMAKE_SYSTEM_PROCESSOR}.so.8 libunwind.so.8 liblzma.so.5)
  find_library(path_of_${name} ${name} REQUIRED)
  list(APPEND carried ${path_of_${name}})
endforeach()
# Looks for the libraries' licences where Debian, Fedora and Arch keep them.
foreach(package libunwind8:libunwind liblzma5:xz)
  string(REPLACE ":" ";" names ${package})
  list(GET names 0 debian)
  list(GET names 1 upstream)
  find_file(licence_of_${upstream} NAMES copyright COPYING LICENSE NO_DEFAULT_PATH
    PATHS /usr/share/doc/${debian} /usr/share/licenses/${upstream} /usr/share/licenses/${upstream}-libs)
  if(licence_of_${upstream})
    list(APPEND copy_licences
      COMMAND ${CMAKE_COMMAND} -E copy ${licence_of_${upstream}} ${contents}/META-INF/licences/${upstream}.txt)
  else()
    message(WARNING "The licence of ${upstream} was not found; add it to sampler.jar before you pass that on")
  endif()
endforeach()
if(SAMPLER_WERROR)
  set(strictness -Werror -Xdoclint:all/protected)
endif()

add_custom_command(OUTPUT classes.stamp DEPENDS ${sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${contents}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${native}
  COMMAND ${JAVAC} --release 8 -g -encoding UTF-8 -Xlint:all,-options ${strictness} -d ${contents} ${sources}
  COMMAND ${CMAKE_COMMAND} -E touch classes.stamp)
configure_file(MANIFEST.MF.in MANIFEST.MF)
add_custom_command(OUTPUT ${jar} DEPENDS classes.stamp sampler_agent VERBATIM
  COMMAND ${CMAKE_STRIP} --strip-debug -o ${native}/libsampler.so $<TARGET_FILE:sampler_agent>
  COMMAND ${CMAKE_COMMAND} -E copy ${carried} ${native}
  ${copy_licences}
  COMMAND ${JAR} cfm ${jar} MANIFEST.MF -C ${contents} .)
add_custom_command(OUTPUT ${javadoc_jar} DEPENDS ${sources} VERBATIM
  COMMAND ${JAVADOC} -quiet -notimestamp -encoding UTF-8 -Xdoclint:none -d javadoc ${sources}
  COMMAND ${JAR} cf ${javadoc_jar} -C javadoc .)
add_custom_target(java_api ALL DEPENDS ${jar} ${javadoc_jar})
install(FILES ${jar} ${javadoc_jar} DESTINATION lib)
