pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

sm_folder_library(sm_model)
target_link_libraries(sm_model PUBLIC sm_base PRIVATE PkgConfig::PCRE2)
