add_compile_options(${UNFORTIFIED})
find_path(JDK_INCLUDE jvmti.h HINTS ${javac_folder}/../include REQUIRED)

add_library(libunwind INTERFACE)
if(SAMPLER_LIBUNWIND)
  target_include_directories(libunwind SYSTEM INTERFACE ${SAMPLER_LIBUNWIND}/include)
  target_link_libraries(libunwind INTERFACE ${SAMPLER_LIBUNWIND}/lib/libunwind-${CMAKE_SYSTEM_PROCESSOR}.a)
else()
  message(STATUS "The agent will need this system's libunwind at run time; ./build.sh puts one inside it")
  find_library(SHARED_LIBUNWIND unwind-${CMAKE_SYSTEM_PROCESSOR} REQUIRED)
  target_link_libraries(libunwind INTERFACE ${SHARED_LIBUNWIND})
endif()

# Nothing in the agent refers to these, so from an archive they would be left out.
set(exported entry.c api/c_counters.c api/c_recording.c api/c_tags.c)
sampler_folder_library(agent ${exported})
target_include_directories(agent SYSTEM PUBLIC ${JDK_INCLUDE} ${JDK_INCLUDE}/linux)
# Programs link the machine's own C library, and libraries the stubs of portable/.
set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
target_link_libraries(agent PUBLIC common libunwind "$<${is_program}:pthread;rt;m;${CMAKE_DL_LIBS}>")

add_library(sampler_agent MODULE ${exported})
sampler_link_portably(sampler_agent)
# -Bsymbolic: a second copy of the agent must not be bound to the first.
target_link_options(sampler_agent PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-soname,libsampler.so,-Bsymbolic)
set_target_properties(sampler_agent PROPERTIES OUTPUT_NAME sampler
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS sampler_agent LIBRARY DESTINATION lib)
install(FILES ${CMAKE_SOURCE_DIR}/include/sampler.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# The licences of the libraries inside the agent.
set(licences ${CMAKE_BINARY_DIR}/licences)
file(MAKE_DIRECTORY ${licences})
find_file(licence_of_libiberty copyright NO_DEFAULT_PATH PATHS /usr/share/doc/libiberty-dev)
if(licence_of_libiberty)
  configure_file(${licence_of_libiberty} ${licences}/libiberty.txt COPYONLY)
endif()
if(EXISTS ${SAMPLER_LIBUNWIND}/COPYING)
  configure_file(${SAMPLER_LIBUNWIND}/COPYING ${licences}/libunwind.txt COPYONLY)
elseif(SAMPLER_LIBUNWIND)
  message(WARNING "${SAMPLER_LIBUNWIND}/COPYING was not found; add libunwind's licence before you pass the agent on")
endif()
install(DIRECTORY ${licences} DESTINATION ${CMAKE_INSTALL_DOCDIR})
