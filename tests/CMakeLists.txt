pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# FOLDER/NAME_test.c is one test program. The agent's are built in agent/, from its sources.
file(GLOB tests CONFIGURE_DEPENDS */*_test.c)
list(FILTER tests EXCLUDE REGEX "/agent/[^/]*$")
file(GLOB support CONFIGURE_DEPENDS support/*.c)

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

# The fuzzers' targets also replay what they once found, in every build.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
list(FILTER fuzz_sources EXCLUDE REGEX "/(fuzzer|.*_test)\\.c$")
# The agent's parsers, which need no JDK.
foreach(name control/port_commands counters/catalogue counters/table hotspot/thread_roles log/logfile
             log/modified_utf8 options proc system watchdog/pattern)
  list(APPEND fuzz_sources ../agent/${name}.c)
endforeach()
add_library(sm_fuzz_targets STATIC ${fuzz_sources})
sm_sanitize(sm_fuzz_targets)
target_link_libraries(sm_fuzz_targets PUBLIC sm_test_support sm_cli)
target_link_libraries(fuzz_replay_test PRIVATE sm_fuzz_targets)
option(STACKMILL_FUZZ "Build the libFuzzer program; needs clang" OFF)
if(STACKMILL_FUZZ)
  add_executable(fuzzer fuzz/fuzzer.c)
  sm_sanitize(fuzzer)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzzer PRIVATE sm_fuzz_targets)
else()
  # Compiled, so that it is linted and does not rot.
  add_library(fuzzer OBJECT fuzz/fuzzer.c)
endif()

# Loaded into the program to make one allocation fail.
add_library(fail_allocation MODULE cli/fail_allocation.c)
set_target_properties(fail_allocation PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(fail_allocation PRIVATE ${CMAKE_DL_LIBS})
