include(${PROJECT_SOURCE_DIR}/cmake/OpenCV.cmake)

cairn_library(align
  align.cpp
  background.cpp
  colour_flaws.cpp
  common_area.cpp
  fit.cpp
  keypoints.cpp
  least_squares.cpp
  luminance.cpp
  match_pictures.cpp
  match_stars.cpp
  match_whole.cpp
  opencv.cpp
  patch.cpp
  patch_maths.cpp
  patches.cpp
  phase_correlation.cpp
  raster.cpp
  rows_hwy.cpp
  sketch.cpp
  star_patterns.cpp
  star_shape.cpp
  stars.cpp
)
target_link_libraries(cairn_align PUBLIC cairn_ops PRIVATE cairn_opencv PkgConfig::HWY)
