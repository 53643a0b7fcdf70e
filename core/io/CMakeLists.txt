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

cairn_library(io
  carry_over.cpp deinterleave_hwy.cpp demosaic.cpp develop.cpp display_colour.cpp file_facts.cpp
  file_reader.cpp inputs.cpp interleave.cpp output_file.cpp pixels.cpp reader.cpp recognise.cpp
  source_file.cpp stored_frame.cpp stored_samples_hwy.cpp text.cpp writer.cpp
  formats/bmp_read.cpp formats/bmp_write.cpp
  formats/fits_codecs.cpp formats/fits_guards.cpp formats/fits_handle.cpp formats/fits_read.cpp
  formats/fits_tiles.cpp formats/fits_write.cpp
  formats/jpeg_read.cpp formats/jpeg_write.cpp
  formats/png.cpp formats/raw.cpp formats/raw_or_tiff.cpp formats/ser.cpp formats/webp.cpp
  formats/tiff_decode.cpp formats/tiff_handle.cpp formats/tiff_page.cpp formats/tiff_read.cpp
  formats/tiff_samples.cpp formats/tiff_write.cpp
  meta/exif.cpp meta/fits_cards.cpp meta/fits_metadata.cpp meta/icc.cpp meta/imagej.cpp meta/mosaic.cpp
  meta/notes.cpp meta/ome.cpp meta/tags.cpp)
target_link_libraries(cairn_io
  PUBLIC cairn_image
  PRIVATE fmt::fmt JPEG::JPEG PNG::PNG pugixml::pugixml TBB::tbb TIFF::TIFF PkgConfig::CAIRN_IO_LIBS
          ${CAIRN_LIBRAW} ${CAIRN_LIBDEFLATE})
