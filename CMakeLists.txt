cmake_minimum_required(VERSION 3.18)
project(stackmill VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Offline converter and report generator for JVM profiles")

include(GNUInstallDirs)
include(CTest)
include(cmake/Settings.cmake)

# Each folder is one target that links only the folders it may use.
set(folders base schema model analysis readers render writers cli)
if(STACKMILL_RECORDING)
  list(APPEND folders jvm agent)
endif()
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

include(cmake/Packages.cmake)
