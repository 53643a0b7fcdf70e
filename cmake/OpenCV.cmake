# cairn_opencv: the three modules of OpenCV that estimate geometry.
#
# They are linked statically. Debian's shared libopencv_core loads OpenGL and whichever BLAS is installed, and
# OpenBLAS starts a thread for each core as it loads.

# Debian's module packages come without CMake files.
find_path(CAIRN_OPENCV_INCLUDE opencv2/features2d.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

add_library(cairn_opencv INTERFACE)
target_include_directories(cairn_opencv SYSTEM INTERFACE ${CAIRN_OPENCV_INCLUDE})
foreach(module features2d imgproc core)
  find_library(CAIRN_OPENCV_${module} libopencv_${module}.a REQUIRED)
  target_link_libraries(cairn_opencv INTERFACE ${CAIRN_OPENCV_${module}})
endforeach()
target_link_libraries(cairn_opencv INTERFACE TBB::tbb ZLIB::ZLIB ${CMAKE_DL_LIBS})
if(WIN32)
  # That build of it has neither LAPACK nor OpenGL.
  target_link_options(cairn_opencv INTERFACE LINKER:--gc-sections)
  return()
endif()

# An object, unlike an archive, is linked before OpenCV asks for these names, and so wins over OpenCV's own.
add_library(cairn_opencv_stubs OBJECT ${PROJECT_SOURCE_DIR}/core/align/opencv_stubs.cpp)
cairn_source_settings(cairn_opencv_stubs)
target_include_directories(cairn_opencv_stubs SYSTEM PRIVATE ${CAIRN_OPENCV_INCLUDE})
target_link_libraries(cairn_opencv INTERFACE $<TARGET_OBJECTS:cairn_opencv_stubs>)

# Most of OpenCV is never called, and its OpenGL loader is sent to a stub without hiding the real one from Qt.
target_link_options(cairn_opencv INTERFACE LINKER:--gc-sections,--wrap=glXGetProcAddressARB
                    LINKER:--wrap=glXGetCurrentContext,--wrap=glXGetCurrentDisplay)
