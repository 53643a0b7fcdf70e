find_package(fmt REQUIRED)
find_package(JPEG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(CAIRN_IO_LIBS REQUIRED IMPORTED_TARGET GLOBAL cfitsio lcms2 libhwy liblz4 libwebp libzstd nettle)
# Only their headers: the libraries are loaded when a file needs them.
pkg_check_modules(CAIRN_LOADED_LIBS REQUIRED libavcodec libavformat libavutil libheif libswscale)
# LibRaw's own flags would compile Cairn with OpenMP.
find_library(CAIRN_LIBRAW raw_r REQUIRED)
find_library(CAIRN_LIBDEFLATE deflate REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
cairn_library(io ${sources})
# On Windows, LibRaw's header brings the system's, whose names clash with cfitsio's.
file(GLOB raw_sources formats/raw*.cpp)
set_source_files_properties(${raw_sources} PROPERTIES UNITY_GROUP cairn_io_raw)
target_link_libraries(cairn_io
  PUBLIC cairn_image
  PRIVATE cairn_cpu fmt::fmt JPEG::JPEG PNG::PNG pugixml::pugixml TBB::tbb TIFF::TIFF PkgConfig::CAIRN_IO_LIBS
          ZLIB::ZLIB ${CAIRN_LIBDEFLATE})
target_include_directories(cairn_io SYSTEM PRIVATE ${CAIRN_LOADED_LIBS_INCLUDE_DIRS})
if(CAIRN_DECODERS)
  target_include_directories(cairn_io SYSTEM BEFORE PRIVATE ${CAIRN_DECODERS}/include)
  target_link_libraries(cairn_io PRIVATE ${CAIRN_DECODERS}/lib/libraw_r.so)
else()
  target_link_libraries(cairn_io PRIVATE ${CAIRN_LIBRAW})
endif()
