pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo>=1.16 fontconfig)

sm_folder_library(sm_render)
target_link_libraries(sm_render PUBLIC sm_analysis PRIVATE PkgConfig::CAIRO)
if(STACKMILL_SANITIZE)
  target_compile_definitions(sm_render PRIVATE SM_SANITIZED)
endif()
