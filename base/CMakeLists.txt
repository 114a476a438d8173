pkg_check_modules(XXHASH REQUIRED libxxhash)

sm_folder_library(sm_base)
target_include_directories(sm_base SYSTEM PUBLIC ${XXHASH_INCLUDE_DIRS})
target_link_libraries(sm_base PUBLIC m Threads::Threads)
