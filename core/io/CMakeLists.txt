find_package(fmt REQUIRED)
find_package(JPEG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(TIFF 4.5 REQUIRED)
pkg_check_modules(CAIRN_IO_LIBS REQUIRED IMPORTED_TARGET GLOBAL cfitsio lcms2 libhwy libwebp)
# LibRaw's own flags would bring in OpenMP, which only its unused demosaicing needs.
find_library(CAIRN_LIBRAW raw_r REQUIRED)
find_library(CAIRN_LIBDEFLATE deflate REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
cairn_library(io ${sources})
target_link_libraries(cairn_io
  PUBLIC cairn_image
  PRIVATE cairn_cpu fmt::fmt JPEG::JPEG PNG::PNG pugixml::pugixml TBB::tbb TIFF::TIFF PkgConfig::CAIRN_IO_LIBS
          ${CAIRN_LIBRAW} ${CAIRN_LIBDEFLATE})
