pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET zlib libzstd liblzma liblz4)
find_package(BZip2 REQUIRED)
find_package(Iconv REQUIRED)
pkg_check_modules(LIBXML2 REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_library(LIBIBERTY iberty REQUIRED)

sm_folder_library(sm_readers)
target_link_libraries(sm_readers
  PUBLIC sm_model
  PRIVATE sm_schema PkgConfig::LIBARCHIVE PkgConfig::CODECS BZip2::BZip2 PkgConfig::LIBXML2
          PkgConfig::JANSSON Iconv::Iconv ${LIBIBERTY})
