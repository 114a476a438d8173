pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# unit/NAME_test.c is one test program. The other C files in unit/ support them all.
file(GLOB tests CONFIGURE_DEPENDS unit/*_test.c)
file(GLOB support CONFIGURE_DEPENDS unit/*.c)
list(FILTER support EXCLUDE REGEX "_test\\.c$")
# The agent's tests are built in agent/, from its sources.
list(FILTER tests EXCLUDE REGEX "/agent_[^/]*$")

add_library(sm_test_support STATIC ${support})
sm_sanitize(sm_test_support)
target_link_libraries(sm_test_support PUBLIC sm_readers sm_writers sm_schema PkgConfig::CMOCKA)
target_compile_definitions(sm_test_support PUBLIC "SM_TEST_DATA=\"${CMAKE_CURRENT_SOURCE_DIR}/data\"")

foreach(source ${tests})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  sm_sanitize(${name})
  target_link_libraries(${name} PRIVATE sm_test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME ${name} COMMAND ${name})
endforeach()
