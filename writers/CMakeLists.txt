pkg_check_modules(LIBXML2 REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_library(LIBDEFLATE deflate REQUIRED)

sm_folder_library(sm_writers)
target_link_libraries(sm_writers
  PUBLIC sm_model sm_render PkgConfig::JANSSON
  PRIVATE sm_schema PkgConfig::LIBXML2 "${LIBDEFLATE}")

foreach(script labels frames layout paint tooltip folding search graph standalone)
  sm_embed(sm_writers sm_flame_${script}_js web/flame/${script}.js)
endforeach()

sm_embed(sm_writers sm_report_css web/report/report.css)
foreach(script data dom address state command timeline flames methods gc main)
  sm_embed(sm_writers sm_report_${script}_js web/report/${script}.js)
endforeach()
