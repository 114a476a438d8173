# stackmill.jar, for Java 8 and later. The build tree has it where an installation does.

find_program(STACKMILL_JAR jar HINTS "${javac_home}/bin")
if(NOT STACKMILL_JAVAC OR NOT STACKMILL_JAR)
  message(WARNING "stackmill.jar is not built: javac and jar were not found.")
  return()
endif()

# JDK 8's compiler has no --release, and needs none.
execute_process(COMMAND "${STACKMILL_JAVAC}" -version OUTPUT_VARIABLE version ERROR_VARIABLE version)
set(for_java_8 --release 8 -Xlint:-options)
if(version MATCHES "javac 1\\.8")
  set(for_java_8 "")
endif()

file(GLOB java_sources CONFIGURE_DEPENDS stackmill/*.java)
set(jar_folder "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/java")
add_custom_command(
  OUTPUT "${jar_folder}/stackmill.jar"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf classes
  COMMAND "${CMAKE_COMMAND}" -E make_directory classes "${jar_folder}"
  COMMAND "${STACKMILL_JAVAC}" ${for_java_8} -g -encoding UTF-8 -d classes ${java_sources}
  COMMAND "${STACKMILL_JAR}" cfm "${jar_folder}/stackmill.jar"
          "${CMAKE_CURRENT_SOURCE_DIR}/MANIFEST.MF" -C classes .
  DEPENDS ${java_sources} MANIFEST.MF
  VERBATIM)
add_custom_target(stackmill-jar ALL DEPENDS "${jar_folder}/stackmill.jar")
install(FILES "${jar_folder}/stackmill.jar" DESTINATION "${CMAKE_INSTALL_DATADIR}/java")
