# `cpack`: a .deb. The tarball is tools/tarball/build.sh's work.

install(FILES README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
# What the manual links to, in the same places.
foreach(file CONTRIBUTING.md schema/agent.h schema/counters.h schema/summary.schema.json
             tests/agent/README.md tests/study/README.md)
  get_filename_component(folder "${CMAKE_INSTALL_DOCDIR}/${file}" DIRECTORY)
  install(FILES ${file} DESTINATION "${folder}")
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The stackmill authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It turns sample logs, JFR recordings, GC logs and counter dumps into pprof,\nflame graphs and HTML reports, and has an agent that records a JVM.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# PNG and PDF need a font. Only `record` and `attach` need a JVM, and any vendor's will do.
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-dejavu-core)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS default-jre-headless)
include(CPack)
