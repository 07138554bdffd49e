# Makes C of the protobuf schemas and the viewer's files, and lists it in generated_sources. This
# happens while configuring, so that linters find the headers without a build.
find_program(PROTOC_C protoc-c REQUIRED)
file(GLOB schemas CONFIGURE_DEPENDS formats/export/*.proto)
file(GLOB viewer_files CONFIGURE_DEPENDS formats/viewer/*.html formats/viewer/*.css formats/viewer/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schemas} ${viewer_files})

# A file that is already right keeps its time, and so is not compiled again.
set(fresh ${CMAKE_CURRENT_BINARY_DIR}/fresh)
file(MAKE_DIRECTORY ${fresh})
execute_process(RESULT_VARIABLE status
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/formats/export --c_out=${fresh} ${schemas})
if(NOT status EQUAL 0)
  message(FATAL_ERROR "protoc-c failed")
endif()

set(rows "")
foreach(path ${viewer_files})
  get_filename_component(name ${path} NAME)
  file(SIZE ${path} size)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND rows "{\"${name}\", (const unsigned char[]){${bytes}0}, ${size}},\n")
endforeach()
file(WRITE ${fresh}/embedded.c
  "#include \"cli/formats/html/embedded.h\"\nconst struct embedded embedded_files[] = {\n${rows}{0}};\n")

file(GLOB names RELATIVE ${fresh} ${fresh}/*)
foreach(name ${names})
  configure_file(${fresh}/${name} ${name} COPYONLY)
  list(APPEND generated_sources ${CMAKE_CURRENT_BINARY_DIR}/${name})
endforeach()
