pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(PROTOC_C NAMES protoc-c protoc REQUIRED)

# Generated code is included as "schema/NAME.pb-c.h".
file(GLOB protos CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" *.proto)
set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
set(sources)
foreach(proto ${protos})
  string(REGEX REPLACE "\\.proto$" ".pb-c" stem "${generated}/${proto}")
  add_custom_command(
    OUTPUT "${stem}.c" "${stem}.h"
    COMMAND "${PROTOC_C}" "--c_out=${generated}" "${proto}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    DEPENDS "${PROJECT_SOURCE_DIR}/${proto}"
    VERBATIM)
  list(APPEND sources "${stem}.c")
endforeach()

add_library(sm_schema STATIC ${sources})
target_link_libraries(sm_schema PUBLIC PkgConfig::PROTOBUF_C)

install(FILES summary.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/stackmill")
