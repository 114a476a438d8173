pkg_check_modules(LIBXML2 REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_library(LIBDEFLATE deflate REQUIRED)

sm_folder_library(sm_writers)
target_link_libraries(sm_writers
  PUBLIC sm_model sm_render PkgConfig::JANSSON
  PRIVATE sm_schema PkgConfig::LIBXML2 "${LIBDEFLATE}")

# The browser runs a script's files in this order.
sm_embed(sm_writers sm_flame_js web/flame
  labels.js frames.js tree.js layout.js paint.js tooltip.js folding.js search.js graph.js)
sm_embed(sm_writers sm_flame_standalone_js web/flame standalone.js)
sm_embed(sm_writers sm_report_js web/report
  state.js flames.js data.js bounds.js dom.js timeline.js methods.js gc.js address.js command.js main.js)
sm_embed(sm_writers sm_report_css web/report report.css)
