pkg_check_modules(XXHASH REQUIRED libxxhash)

sm_folder_library(sm_base)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  set_source_files_properties(fingerprint_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
target_include_directories(sm_base SYSTEM PUBLIC ${XXHASH_INCLUDE_DIRS})
target_link_libraries(sm_base PUBLIC m Threads::Threads)
