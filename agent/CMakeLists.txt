# The JVMTI agent and its Java interface. It needs a JDK's headers to build, and only the C library to run.

set(jdk_hints "$ENV{JAVA_HOME}")
find_program(STACKMILL_JAVAC javac)
if(STACKMILL_JAVAC)
  get_filename_component(javac "${STACKMILL_JAVAC}" REALPATH)
  get_filename_component(javac_home "${javac}/../.." ABSOLUTE)
  list(APPEND jdk_hints "${javac_home}")
endif()
file(GLOB installed_jdks /usr/lib/jvm/*)
# The headers are the same for every 64-bit Linux, so a cross build may use the host's.
find_path(STACKMILL_JDK_INCLUDE jvmti.h HINTS ${jdk_hints} ${installed_jdks}
          PATH_SUFFIXES include NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
          DOC "The folder that holds a JDK's jvmti.h")

if(NOT STACKMILL_JDK_INCLUDE)
  message(WARNING "The agent is not built: no jvmti.h was found. Install a JDK or set JAVA_HOME. "
                  "Everything but `record` and `attach` works without it.")
  return()
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(WARNING "The agent is not built: it runs on Linux for x86-64 and aarch64 only.")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

function(sm_agent_settings target)
  target_include_directories(${target} SYSTEM PUBLIC "${STACKMILL_JDK_INCLUDE}"
                                                     "${STACKMILL_JDK_INCLUDE}/linux")
  target_link_libraries(${target} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# A JVM cannot load a sanitized library, so this target is never sanitized.
add_library(stackmill-agent MODULE ${sources})
sm_agent_settings(stackmill-agent)
set_target_properties(stackmill-agent PROPERTIES C_VISIBILITY_PRESET hidden)
# Fortified longjmp and printf would need newer symbols, and the former rejects leaving a handler.
target_compile_options(stackmill-agent PRIVATE -U_FORTIFY_SOURCE -fno-omit-frame-pointer
                       "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/old_glibc.h")
# `now`: a signal handler must not enter the dynamic linker. `nodelete`: it must stay mapped.
target_link_options(stackmill-agent PRIVATE LINKER:-z,now LINKER:-z,nodelete)
install(TARGETS stackmill-agent LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/stackmill")

add_subdirectory(java)

if(BUILD_TESTING)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  add_library(sm_agent STATIC ${sources})
  sm_agent_settings(sm_agent)
  sm_sanitize(sm_agent)
  # One entry for each file is enough for the linter.
  set_target_properties(sm_agent PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  # The tests compile these themselves, in several ways. The target tells the linter how.
  file(GLOB natives CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/agent/jni/*.c")
  add_library(jni_natives OBJECT EXCLUDE_FROM_ALL ${natives})
  sm_agent_settings(jni_natives)

  file(GLOB tests CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/agent/*_test.c")
  foreach(source ${tests})
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${name} "${source}")
    sm_sanitize(${name})
    target_compile_definitions(${name} PRIVATE SM_AGENT_TESTS="${PROJECT_SOURCE_DIR}/tests/agent")
    target_link_libraries(${name} PRIVATE sm_agent PkgConfig::CMOCKA)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
